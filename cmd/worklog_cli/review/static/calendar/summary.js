/** What stands beside the calendar: the totals, and while no block is chosen, the proposals and the key. */

import { colourOf } from "../colours.js";
import { choice, counted, element, sentence } from "../dom.js";
import { linkTo } from "../place.js";

/** @import { Bundle, Week } from "../types.js" */

const MOST_PROJECTS_NAMED = 10;
const USUAL_BUNDLE = "30m";
/** @type {[classes: string, kind: string, name: string][]} */
const SIGNS = [
  ["touch colour-0", "prompt", "Prompt"],
  ["touch colour-0", "save", "Save"],
  ["touch earns colour-0", "commit", "Your commit"],
  ["touch colour-0", "commit", "Agent's commit"],
  ["meeting earns colour-0", "meeting", "Meeting"],
  ["agent colour-0", "agent", "Agent at work"],
  ["keyboard colour-none", "keyboard", "At the keyboard"],
];
const KEYS = [
  ["↑ ↓ ← →", "Go to another block"],
  ["Enter", "Change it"],
  ["C", "Claim a proposal"],
  ["N", "Add time"],
  ["Delete", "Remove it"],
  ["Shift ↑ ↓", "Move its end"],
  ["Alt ↑ ↓", "Move its start"],
  ["Ctrl Z", "Undo"],
  ["[ ]", "Another week"],
];
let chosenBundle = USUAL_BUNDLE;

/** @param {Week} week */
export function totals(week) {
  const counted = week.days.flatMap(({ blocks }) => blocks).filter(({ kind }) => kind !== "proposal");
  const worked = new Set(counted.map(({ project }) => project));
  if (worked.size > MOST_PROJECTS_NAMED) worked.clear(); // to leave room for all clients
  const clients = week.clients.map(({ client, total }) => {
    const projects = week.projects.filter((project) => project.client === client && worked.has(project.id));
    return element(
      "li",
      {},
      element(
        "span",
        { class: "client" },
        client || element("a", { href: linkTo({ view: "setup" }) }, "No client"),
      ),
      element("span", { class: "length" }, total.length),
      element(
        "span",
        { class: "projects" },
        projects.map(({ id, label }) => element("span", { class: `keyed ${colourOf(id)}` }, label)),
      ),
      element("span", { class: "amounts" }, total.amounts.join(" + ")),
    );
  });
  return [
    element(
      "div",
      { class: "week-total" },
      element("h2", {}, "Week"),
      element("b", { class: "length" }, week.total.length),
      element("span", { class: "amounts" }, week.total.amounts.join(" + ")),
    ),
    element("ul", { "aria-label": "By client", tabindex: 0 }, clients),
  ];
}

/**
 * @param {Week} week
 * @param {object} actions
 * @param {(bundle: Bundle) => void} actions.claim
 * @param {(rows: string[]) => void} actions.highlight
 */
export function overview(week, { claim, highlight }) {
  const isEmpty = week.days.every(({ blocks }) => !blocks.length);
  return [
    warnings(week),
    isEmpty && element("p", { class: "note" }, "No work was found in this week."),
    bundles(week, claim, highlight),
    element(
      "section",
      { class: "guide" },
      element("h3", {}, "Correct your week"),
      element(
        "p",
        {},
        "Choose a block to see why it counts, and to change it. Drag to add time or to move an edge.",
      ),
      element("h3", {}, "Evidence, beside each day"),
      element("ul", { class: "legend" }, SIGNS.map(legendItem)),
      element(
        "details",
        {},
        element("summary", {}, "Keyboard"),
        element(
          "dl",
          {},
          KEYS.flatMap(([keys, use]) => [
            element("dt", {}, element("kbd", {}, keys)),
            element("dd", {}, use),
          ]),
        ),
      ),
    ),
  ];
}

/** @param {[string, string, string]} sign */
function legendItem([classes, kind, name]) {
  const mark = element("i", { class: `sign ${classes}`, "data-kind": kind });
  return element("li", {}, element("span", { class: "sample" }, mark), name);
}

/** @param {Week} week */
function warnings({ warnings }) {
  if (!warnings.length) return null;
  return element(
    "details",
    { class: "note caution" },
    element("summary", {}, `${counted(warnings.length, "warning")}: these hours may be wrong`),
    warnings.map((warning) => element("p", {}, sentence(warning))),
  );
}

/** @param {Week} week @param {(bundle: Bundle) => void} claim @param {(rows: string[]) => void} highlight */
function bundles({ bundles }, claim, highlight) {
  const first = bundles.find(({ under }) => under === chosenBundle) ?? bundles[0];
  if (!first) return null;
  const current = () => bundles.find(({ under }) => under === lengths.value) ?? first;
  const caption = () => `Claim ${current().rows.length}: ${current().length}`;
  const lengths = choice(
    bundles.map(({ under }) => [under, under]),
    first.under,
    {
      onchange: () => {
        chosenBundle = lengths.value;
        action.textContent = caption();
        highlight(current().rows);
      },
    },
  );
  /** The second click of a pair would meet the button of the next longer ones. @param {MouseEvent} click */
  const onclick = ({ detail }) => detail < 2 && claim(current());
  const action = element("button", { type: "button", class: "primary", onclick }, caption());
  const show = () => highlight(current().rows);
  const hide = () => highlight([]);
  return element(
    "section",
    { class: "bundles", onpointerenter: show, onpointerleave: hide, onfocusin: show, onfocusout: hide },
    element("h3", {}, element("i", { class: "hatch colour-0" }), "Not counted"),
    element("p", {}, "Hatched time may have been work, but does not count until you claim it."),
    element("div", { class: "actions" }, element("label", {}, "Proposals under ", lengths), action),
  );
}
