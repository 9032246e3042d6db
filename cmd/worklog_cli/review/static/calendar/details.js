/** Shows the chosen block: what it is, and why it counts. */

import { colourOf } from "../colours.js";
import { button, element } from "../dom.js";
import { nameOf, projectOf, titleOf } from "./grid.js";

/** @import { CalendarBlock, CalendarDay, Sign, Week } from "../types.js" */

const SIGNS_LISTED = 100;
/** @type {Record<string, string>} */
const QUESTIONS = { proposal: "Why it does not count", removed: "Why nothing counts" };

/** @param {string} title @param {string} subtitle @param {string} project its id @param {() => void} close */
export function heading(title, subtitle, project, close) {
  return element(
    "header",
    { class: `details-head ${colourOf(project)}` },
    element("div", {}, element("h2", { tabindex: -1 }, title), element("p", {}, subtitle)),
    button("×", close, { class: "icon", "aria-label": "Close the details" }),
  );
}

/** Say what a block is, for one that has no form. @param {Week} week @param {CalendarBlock} block */
export function facts(week, block) {
  const project = projectOf(week, block.project);
  const names = [project?.label, project?.client, block.ticket].filter(Boolean);
  return [
    block.project
      ? element("p", {}, element("b", {}, titleOf(block)), element("br"), names.join(" · "))
      : null,
    block.lock ? element("p", { class: "note lock" }, block.lock) : null,
  ];
}

/** @param {CalendarDay} day @param {CalendarBlock} block */
export function why(day, block) {
  const signs = inRuns(block.signs.flatMap((index) => day.signs[index] ?? []));
  const question = QUESTIONS[block.kind] ?? "Why it counts";
  return element(
    "section",
    { class: "why", "aria-label": question },
    element("h3", {}, question),
    block.reasons.map((reason) => element("p", {}, reason)),
    signs.length > 0 && element("ul", { class: "evidence" }, signs.slice(0, SIGNS_LISTED).map(signItem)),
    signs.length > SIGNS_LISTED &&
      element("p", { class: "faint" }, `and ${signs.length - SIGNS_LISTED} more`),
  );
}

/** Put signs together that follow each other and say the same, as a session's prompts do. @param {Sign[]} signs */
function inRuns(signs) {
  /** @type {{sign: Sign, count: number}[]} */
  const runs = [];
  for (const sign of signs) {
    const last = runs.at(-1);
    const isAlike =
      last?.sign.kind === sign.kind && last.sign.title === sign.title && last.sign.earns === sign.earns;
    if (last && isAlike) last.count++;
    else runs.push({ sign, count: 1 });
  }
  return runs;
}

/** @param {{sign: Sign, count: number}} run */
function signItem({ sign, count }) {
  const idle = sign.kind === "commit" ? "Agent's commit" : `${nameOf(sign)}, not counted`;
  const kind = `${sign.earns ? nameOf(sign) : idle}${count > 1 ? ` ×${count}` : ""} `;
  return element(
    "li",
    {},
    element("time", {}, sign.time),
    element("span", {}, element("span", { class: "faint" }, kind), sign.title),
  );
}
