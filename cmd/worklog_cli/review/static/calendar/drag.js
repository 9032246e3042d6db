/** Follows the pointer: dragging adds time, moves an edge, or moves a whole block. */

import { element } from "../dom.js";
import { clockAt, extentOf, STEP, timeAt } from "./geometry.js";
import { dayOf, drawn } from "./grid.js";

/** @import { CalendarBlock, CalendarDay, Week } from "../types.js" */
/** @typedef {{start: number, end: number}} Stretch */

/**
 * @typedef {object} Outcomes
 * @property {(day: CalendarDay, stretch: Stretch) => void} add
 * @property {(day: CalendarDay, block: CalendarBlock, stretch: Stretch) => void} move
 */

const LEAST_PIXELS = 4; // a shorter drag is a click
const PULL_PIXELS = 5; // so near to another block's edge, a drag goes to that edge

/** Return the time under the pointer. @param {Element} column @param {CalendarDay} day @param {number} y */
export function timeUnder(column, day, y) {
  const { top, height } = column.getBoundingClientRect();
  return timeAt(day, ((y - top) / height) * day.quarters.length);
}

/** Draw a stretch that is not yet entered. @param {Week} week @param {CalendarDay} day @param {Stretch} stretch */
export function ghostOf(week, day, stretch) {
  const times = `${clockAt(week, day, stretch.start)}–${clockAt(week, day, stretch.end)}`;
  return element("div", { class: "ghost", "aria-hidden": "true", ...extentOf(day, stretch) }, times);
}

/**
 * Follow a pointer that was just pressed in a day's column, until it is let go or Escape is pressed.
 * @param {PointerEvent} press
 * @param {Week} week
 * @param {Outcomes} outcomes
 */
export function follow(press, week, outcomes) {
  const target = /** @type {Element} */ (press.target);
  const column = target.closest(".day");
  const day = dayOf(week, column);
  const grip = target.closest(".movable");
  const block = grip ? drawn.get(grip)?.block : undefined;
  const edge = target.matches(".edge.start") ? "start" : target.matches(".edge.end") ? "end" : undefined;
  // A finger scrolls, unless it holds an edge.
  const isScroll = press.pointerType === "touch" && !edge;
  if (!column || !day || press.button !== 0 || isScroll || target.closest(".claim, .locked")) return;

  const pressed = timeUnder(column, day, press.clientY);
  const pull = (PULL_PIXELS * (day.end - day.start)) / column.clientHeight;
  const edges = day.blocks.filter((other) => other !== block).flatMap(({ start, end }) => [start, end]);
  /** @param {number} at */
  const snap = (at) => edges.find((near) => Math.abs(near - at) <= pull) ?? Math.round(at / STEP) * STEP;

  /** @param {number} at @param {CalendarDay} target the day that a whole block is over @returns {Stretch} */
  const stretchTo = (at, target) => {
    if (!block) return { start: snap(Math.min(pressed, at)), end: snap(Math.max(pressed, at)) };
    if (edge === "start") return { start: Math.min(snap(at), block.end - 60), end: block.end };
    if (edge === "end") return { start: block.start, end: Math.max(snap(at), block.start + 60) };
    const wanted = Math.round((at - pressed) / STEP) * STEP;
    const shift = Math.min(Math.max(wanted, target.start - block.start), target.end - block.end);
    return { start: block.start + shift, end: block.end + shift };
  };

  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  /** @type {{stretch: Stretch, ghost: HTMLElement} | undefined} */
  let dragged;
  const stop = () => {
    listening.abort();
    dragged?.ghost.remove();
  };
  addEventListener(
    "pointermove",
    ({ clientX, clientY }) => {
      const over = (block && !edge && document.elementFromPoint(clientX, clientY)?.closest(".day")) || column;
      if (!dragged && over === column && Math.abs(clientY - press.clientY) < LEAST_PIXELS) return;
      dragged?.ghost.remove();
      const target = dayOf(week, over) ?? day;
      const stretch = stretchTo(timeUnder(over, target, clientY), target);
      dragged = { stretch, ghost: over.appendChild(ghostOf(week, target, stretch)) };
    },
    options,
  );
  addEventListener(
    "pointerup",
    () => {
      stop();
      if (!dragged) return;
      swallowClick();
      const { start, end } = dragged.stretch;
      if (!block && start < end) outcomes.add(day, dragged.stretch);
      if (block && (start !== block.start || end !== block.end)) outcomes.move(day, block, dragged.stretch);
    },
    options,
  );
  addEventListener("pointercancel", stop, options);
  addEventListener("keydown", ({ key }) => key === "Escape" && stop(), options);
}

/** Keep the click that ends a drag from choosing what lies under it. */
function swallowClick() {
  const listening = new AbortController();
  addEventListener("click", (click) => click.stopPropagation(), { signal: listening.signal, capture: true });
  setTimeout(() => listening.abort());
}
