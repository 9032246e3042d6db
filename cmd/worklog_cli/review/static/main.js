/** Starts the page, and shows the view that the address names. */

import { get } from "./api.js";
import { calendar } from "./calendar/view.js";
import { button, byId, element, fill } from "./dom.js";
import { textOf } from "./messages.js";
import { month } from "./month/view.js";
import { begin, note, place, readPlace } from "./place.js";
import { setup } from "./setup/view.js";

const VIEWS = { calendar, month, setup };
/** @type {import("./place.js").View | undefined} */
let shown;
let latest = 0;

async function show() {
  const number = ++latest;
  const isCurrent = () => number === latest;
  if (shown?.settle && !(await shown.settle())) return note({});
  if (!isCurrent()) return;
  document.querySelector("dialog")?.close();
  const wanted = readPlace();
  note({}); // drops the token, and what only says where to look first
  for (const name of Object.keys(VIEWS)) {
    byId(`tab-${name}`).setAttribute("aria-current", name === wanted.view ? "page" : "false");
  }
  try {
    await VIEWS[wanted.view].show(wanted, isCurrent);
    if (!isCurrent()) return;
    // What had the focus may have gone with the last view.
    if (shown && document.activeElement === document.body) byId("view").focus({ preventScroll: true });
    if (shown !== VIEWS[wanted.view] && !wanted.subject) byId("view").scrollTop = 0;
    shown = VIEWS[wanted.view];
  } catch (error) {
    if (isCurrent()) showFailure(error);
  }
}

/** @param {unknown} error */
function showFailure(error) {
  shown = undefined;
  const again = button("Try again", () => location.reload(), { class: "primary" });
  const cause = element("p", { role: "alert" }, textOf(error));
  fill(byId("tools"));
  fill(
    byId("view"),
    element("div", { class: "empty" }, element("h1", {}, "This cannot be shown"), cause, again),
  );
}

try {
  begin(await get("start"));
  addEventListener("hashchange", show);
  addEventListener("beforeunload", (event) => shown?.isBusy?.() && event.preventDefault());
  // Work goes on while the page is in the background. The set-up is a form, which is left as it is.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && place.view !== "setup" && !shown?.isBusy?.() && !document.querySelector("dialog"))
      show();
  });
  await show();
} catch (error) {
  showFailure(error);
}
