/** The short messages at the foot of the page, which a screen reader also reads out. */

import { button, byId, element, fill, sentence } from "./dom.js";

const SHOWN_FOR_MILLISECONDS = 7000;
let timer = 0;

export function clearMessages() {
  clearTimeout(timer);
  fill(byId("status"));
  fill(byId("alert"));
}

/** Say what was done. @param {string} text @param {HTMLElement} [action] */
export function tell(text, action) {
  clearMessages();
  fill(byId("status"), element("p", { class: "message" }, text, action));
  timer = setTimeout(clearMessages, SHOWN_FOR_MILLISECONDS);
}

/** Say what went wrong, until that is dismissed. @param {unknown} error @param {string} [sequel] */
export function warn(error, sequel = "") {
  clearMessages();
  const dismiss = button("Dismiss", clearMessages);
  fill(byId("alert"), element("p", { class: "message bad" }, `${textOf(error)} ${sequel}`.trim(), dismiss));
}

/** @param {unknown} error */
export function textOf(error) {
  return sentence(error instanceof Error ? error.message : String(error));
}
