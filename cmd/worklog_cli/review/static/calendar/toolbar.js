/** The calendar's part of the bar at the top. */

import { button, element, showTools } from "../dom.js";
import { go, today } from "../place.js";

/**
 * @param {import("../types.js").Week} week
 * @param {object} actions
 * @param {(days: number) => void} actions.turn
 * @param {(steps: number) => void} actions.zoom
 * @param {() => void} actions.undo
 * @param {() => void} actions.add
 */
export function drawToolbar(week, { turn, zoom, undo, add }) {
  showTools(week.name, [
    button("‹", () => turn(-7), { id: "earlier", class: "icon", "aria-label": "Previous week" }),
    element("h1", {}, week.name),
    button("›", () => turn(7), { id: "later", class: "icon", "aria-label": "Next week" }),
    button("Today", () => go({ day: today }), { id: "today", class: "wide-only" }),
    element("span", { class: "spacer" }),
    button("−", () => zoom(-1), { id: "out", class: "icon wide-only", "aria-label": "Zoom out" }),
    button("+", () => zoom(1), { id: "in", class: "icon wide-only", "aria-label": "Zoom in" }),
    button("Undo", undo, { id: "undo", "aria-disabled": String(!week.can_undo) }),
    button("Add", add, { id: "add", "aria-label": "Add time" }),
  ]);
}
