/** Draws the week: a column for each day, with its blocks and the evidence beside them. */

import { colourOf } from "../colours.js";
import { counted, element } from "../dom.js";
import { extentOf, positionOf } from "./geometry.js";

/** @import { CalendarBlock, CalendarDay, Sign, Week } from "../types.js" */

/** @type {Record<string, string>} */
const SIGN_NAMES = { keyboard: "At the keyboard", agent: "Agent at work", action: "Answer" };

/** What each drawn block stands for. @type {WeakMap<Element, {day: CalendarDay, block: CalendarBlock}>} */
export const drawn = new WeakMap();

/** @param {Week} week @param {Element | null} column */
export function dayOf(week, column) {
  return week.days.find(({ date }) => date === column?.getAttribute("data-date"));
}

/** @param {Week} week @param {string} id */
export function projectOf(week, id) {
  return week.projects.find((project) => project.id === id);
}

/** @param {CalendarBlock} block */
export function titleOf(block) {
  if (block.kind === "removed") return "Removed";
  return block.words || (block.kind === "proposal" ? "Pause" : block.filler);
}

/** @param {Sign} sign */
export function nameOf(sign) {
  return SIGN_NAMES[sign.kind] ?? sign.kind.charAt(0).toUpperCase() + sign.kind.slice(1);
}

/** @param {Week} week @param {(date: string) => void} choose */
export function dayHeads(week, choose) {
  return week.days.map((day) => {
    const [weekday, number] = day.name.split(" ");
    const closed = day.closed_for.length ? `Closed for ${day.closed_for.join(", ")}` : "";
    const isToday = day.start <= week.now && week.now < day.end;
    const figures = [day.total.length, ...day.total.amounts, closed].filter(Boolean);
    return element(
      "button",
      {
        type: "button",
        class: `day-head ${isToday ? "today" : ""} ${isQuiet(day) ? "quiet" : ""}`,
        "data-date": day.date,
        "aria-label": [day.name, ...figures].join(", "),
        onclick: () => choose(day.date),
      },
      element("span", { class: "day-name" }, `${weekday} `, element("b", {}, number)),
      element("span", { class: "day-length" }, day.total.seconds ? day.total.length : "–"),
      element(
        "span",
        { class: "day-amounts" },
        day.total.amounts.map((amount) => element("span", {}, amount)),
      ),
      closed && element("span", { class: "day-closed", title: closed }, closed),
    );
  });
}

/** Tell whether a day has nothing to show, so that its column can be narrow. @param {CalendarDay} day */
function isQuiet(day) {
  return !day.blocks.length && !day.total.seconds;
}

/** @param {Week} week */
export function hourLines(week) {
  const lines = week.axis.flatMap((time, index) => {
    const isRepeated = week.axis.indexOf(time) < index;
    const label = element("span", {}, time, isRepeated && element("small", {}, "again"));
    return time.endsWith(":00") ? [element("div", { class: "hour", "--from": index }, label)] : [];
  });
  return element("div", { class: "hours", "aria-hidden": "true" }, lines);
}

/** @param {Week} week @param {CalendarDay} day */
export function dayColumn(week, day) {
  const lacking = day.quarters.flatMap((start, index) =>
    start === null ? [element("i", { class: "no-time", "--from": index, "--to": index + 1 })] : [],
  );
  const isToday = day.start <= week.now && week.now < day.end;
  const classes = ["day", isQuiet(day) && "quiet", day.closed_for.length && "closed"];
  return element(
    "section",
    {
      class: classes.filter(Boolean).join(" "),
      "data-date": day.date,
      "aria-label": `${day.name}, ${counted(day.blocks.length, "block")}`,
    },
    element(
      "div",
      { class: "blocks" },
      day.blocks.map((block) => blockElement(week, day, block)),
    ),
    // A screen reader gets the evidence with the block that it is for.
    element(
      "div",
      { class: "signs", "aria-hidden": "true" },
      day.signs.map((sign) => signElement(day, sign)),
    ),
    lacking,
    isToday && element("i", { class: "now", "--from": positionOf(day, week.now) }),
  );
}

/** @param {CalendarDay} day @param {Sign} sign */
function signElement(day, sign) {
  const mark = element("i", {
    class: `sign ${sign.lane} ${colourOf(sign.project)} ${sign.earns ? "earns" : ""}`,
    title: [sign.time, nameOf(sign), sign.title].filter(Boolean).join(" · "),
    ...extentOf(day, sign),
  });
  mark.dataset.kind = sign.kind;
  return mark;
}

/** @param {Week} week @param {CalendarDay} day @param {CalendarBlock} block */
function blockElement(week, day, block) {
  const project = projectOf(week, block.project);
  const isCounted = block.kind !== "proposal" && block.kind !== "removed";
  const isFree = isCounted && !block.billable;
  const times = `${block.starts} to ${block.ends}`;
  const facts = [block.length, isFree && "not billable", block.ticket, project?.label].filter(Boolean);
  const state = [block.kind === "proposal" && "proposal", block.lock && "locked"];
  const label = [titleOf(block), `${day.name}, ${times}`, ...facts, ...state].filter(Boolean).join(", ");
  const classes = [block.kind, colourOf(block.project), block.lock && "locked", isFree && "free"];
  const isMovable = isCounted && block.is_whole && !block.lock;
  const made = element(
    "div",
    {
      class: ["block", ...classes, block.covers_work && "beside", isMovable && "movable"]
        .filter(Boolean)
        .join(" "),
      "data-row": block.row,
      ...extentOf(day, block),
    },
    element(
      "button",
      { type: "button", class: "face", tabindex: -1, "aria-label": label, title: label },
      element("span", { class: `words ${block.words ? "" : "filler"}` }, titleOf(block)),
      element("span", { class: "facts" }, facts.join(" · ")),
    ),
    isMovable && [element("i", { class: "edge start" }), element("i", { class: "edge end" })],
    block.kind === "proposal" &&
      !block.lock &&
      element(
        "button",
        {
          type: "button",
          class: "claim",
          tabindex: -1,
          "aria-label": `Claim ${times}`,
          title: "Claim this time",
        },
        "+",
      ),
  );
  drawn.set(made, { day, block });
  return made;
}
