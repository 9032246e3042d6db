/** The list of what needs attention, in which each item leads to where it is mended. */

import { button, counted, element, sentence } from "../dom.js";
import { linkTo } from "../place.js";

/** @import { Attention, Month } from "../types.js" */

const LISTED_OF_A_KIND = 4;
/** @type {Record<Attention["kind"], [label: string, remedy: string]>} */
const KINDS = {
  "no client": ["No client", "Give a client"],
  terms: ["Terms", "Set it up"],
  late: ["Late work", "Look"],
  changed: ["Since closing", "Look"],
  warning: ["Warning", "Look"],
  weak: ["Weak words", "Describe it"],
};

/** @param {Month} month @param {(client: string) => void} close */
export function attentionList(month, close) {
  if (!month.attention.length) {
    return month.clients.length > 0 && element("p", { class: "note good" }, "Nothing needs attention.");
  }
  const groups = Object.keys(KINDS).flatMap((kind) => {
    const items = month.attention
      .filter((item) => item.kind === kind)
      .map((item) => line(item, month, close));
    const rest = items.slice(LISTED_OF_A_KIND + 1).length ? items.splice(LISTED_OF_A_KIND) : [];
    return [
      items.length > 0 && element("ul", {}, items),
      rest.length > 0 &&
        element("details", {}, element("summary", {}, `${rest.length} more`), element("ul", {}, rest)),
    ];
  });
  const count = month.attention.length;
  return element(
    "section",
    { class: "card attention", "aria-label": "Needs attention" },
    element("h2", {}, `${counted(count, "thing")} ${count === 1 ? "needs" : "need"} attention`),
    groups,
  );
}

/** @param {Attention} item @param {Month} month @param {(client: string) => void} close */
function line(item, month, close) {
  const [label, remedy] = KINDS[item.kind];
  let way = null;
  if (item.place === "calendar" && item.day) {
    const block = item.at ? { at: String(item.at), subject: item.kind === "weak" ? "words" : "" } : {};
    way = element("a", { href: linkTo({ view: "calendar", day: item.day, ...block }) }, remedy);
  } else if (item.place === "setup") {
    way = element("a", { href: linkTo({ view: "setup", subject: item.subject }) }, remedy);
  } else if (item.place === "closing" && month.is_over) {
    way = button("Bill it", () => close(item.subject), { class: "link" });
  }
  return element(
    "li",
    {},
    element("b", { "data-kind": item.kind }, label),
    element(
      "span",
      {},
      sentence(item.text),
      item.kind === "changed" && " The next bill offers to carry any time that was added.",
    ),
    way,
  );
}
