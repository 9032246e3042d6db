/** The dialog that shows a client's statement as it would be, and closes it. */

import { address, get, post, Refusal, whileBusy } from "../api.js";
import { button, choice, element, field, fill, sentence } from "../dom.js";
import { tell, textOf, warn } from "../messages.js";
import { place } from "../place.js";

/** @import { Closing, Month } from "../types.js" */

/** @type {[string, string][]} */
const GROUPINGS = [
  ["day", "Day and project"],
  ["ticket", "Ticket"],
  ["span", "Exact stretch, not rounded"],
];

/** @param {Month} month @param {string} client its id @param {(month: Month) => void} showClosed */
export async function openClosing({ first, last }, client, showClosed) {
  /** @type {Closing} */
  let closing;
  try {
    closing = await get("closing", { client, first, last });
  } catch (error) {
    return warn(error);
  }
  if (document.querySelector("dialog") || place.view !== "month") return;
  /** Previews are made one at a time, and closing waits for the last. @type {Promise<boolean>} */
  let previewed = Promise.resolve(true);
  const onchange = () => {
    previewed = previewed.then(preview);
  };
  const ref = element("input", { value: closing.ref, autocomplete: "off", maxlength: 100, onchange });
  // Enter shows the new reference. Only the button closes.
  ref.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    onchange();
  });
  const usualRef = closing.ref;
  const by = choice(GROUPINGS, closing.by, { onchange });
  const carry = element("input", { type: "checkbox", checked: true, onchange });
  const total = element("p", { class: "closing-total" });
  const doubts = element("div", { class: "doubts" });
  const error = element("p", { class: "form-error", role: "alert" });
  const frame = element("iframe", { title: "The statement", sandbox: "allow-same-origin" });
  const choices = () => ({ client, first, last, by: by.value, ref: ref.value === usualRef ? "" : ref.value });
  const query = () => ({ ...choices(), carry: String(carry.checked) });
  const accepted = () =>
    [...doubts.querySelectorAll("input[value]:checked")].map((box) => box.getAttribute("value"));

  /** Show the closing, and resolve once its statement can be seen. @returns {Promise<boolean>} */
  function draw() {
    const before = accepted();
    const focused = document.activeElement;
    fill(total, element("b", {}, closing.amounts.join(" + ")), ` ${closing.billed_hours} h billed`);
    fill(
      doubts,
      closing.late_work.length > 0 &&
        doubt(closing.late_work, carry, "Put this late work on this bill. If not, it is let go for good."),
      closing.warnings.map(({ code, messages }) => {
        const box = element("input", {
          type: "checkbox",
          value: code,
          required: true,
          checked: before.includes(code),
        });
        return doubt(messages, box, "Close in spite of this");
      }),
    );
    if (focused === carry) carry.focus();
    frame.contentWindow?.location.replace(address("/preview", query()));
    return whileBusy(
      new Promise((resolve) => {
        frame.addEventListener("load", () => resolve(true), { once: true });
        dialog.addEventListener("close", () => resolve(false));
      }),
    );
  }

  async function preview() {
    try {
      closing = await get("closing", query());
      error.textContent = "";
      if (!dialog.open) return false;
      return await draw();
    } catch (refusal) {
      error.textContent = textOf(refusal);
      return false;
    }
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (confirmation.disabled) return;
    confirmation.disabled = true;
    try {
      if (!(await previewed)) return;
      const asked = {
        ...choices(),
        carry: carry.checked,
        previewed: closing.fingerprint,
        accepted: accepted(),
      };
      const month = await post("close", asked);
      dialog.close();
      showClosed(month);
      tell(`Closed ${closing.ref}. Download the statement to send it.`);
    } catch (refusal) {
      const isRenewed = refusal instanceof Refusal && (await preview());
      if (isRenewed) error.textContent = `${textOf(refusal)} Look it over again.`;
    } finally {
      confirmation.disabled = false;
    }
  }

  const confirmation = element("button", { class: "primary" }, "Close the bill");
  /** @type {HTMLDialogElement} */
  const dialog = element(
    "dialog",
    { class: "closing", "aria-labelledby": "closing-title", onclose: () => dialog.remove() },
    element(
      "form",
      { onsubmit },
      element("h2", { id: "closing-title", tabindex: -1, autofocus: true }, closing.client),
      element("p", { class: "faint" }, closing.days),
      total,
      field("Reference", ref),
      field("A row for each", by),
      doubts,
      element(
        "p",
        { class: "faint" },
        "These days then stay as you see them here, unless you reopen the bill.",
      ),
      error,
      element(
        "div",
        { class: "actions" },
        confirmation,
        button("Cancel", () => dialog.close()),
      ),
    ),
    frame,
  );
  document.body.append(dialog);
  dialog.showModal();
  previewed = draw();
}

/** @param {string[]} messages @param {HTMLInputElement} box @param {string} question */
function doubt(messages, box, question) {
  return element(
    "div",
    { class: "note caution" },
    messages.map((message) => element("p", {}, sentence(message))),
    element("label", { class: "tick" }, box, question),
  );
}
