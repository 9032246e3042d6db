/** The set-up: one form for all that a first bill needs. Only what was changed is sent. */

import { get, post, Refusal } from "../api.js";
import { button, byId, element, field, fill, sentence, showTools } from "../dom.js";
import { tell, textOf, warn } from "../messages.js";
import { go, lastView, place, today } from "../place.js";
import { ClientTable } from "./clients.js";
import { ProjectTable } from "./projects.js";

/** @import { Setup } from "../types.js" */

/** @type {SetupForm} */
let form;

/** @type {import("../place.js").View} */
export const setup = {
  async show({ subject }, isCurrent) {
    const shown = await load();
    if (isCurrent()) draw(shown, subject);
  },
  settle: () => form.save(),
  isBusy: () => form.isChanged,
};

/** The days whose projects are listed: those of the month's view, as far as they have begun. */
function days() {
  const last = [place.last, today].sort()[0] ?? today;
  return { first: place.first, last };
}

/** @returns {Promise<Setup>} */
function load() {
  return get("setup", days());
}

/** Show the settings as they now are, and type again what the user had changed, unless that has changed too. */
async function reloadKeepingChanges() {
  const [oldForm, oldValues] = [form.element, form.shownValues];
  draw(await load());
  for (const [name, typed] of controlsIn(oldForm)) {
    // A client's row appears only once its name is typed again.
    const control = controlsIn(form.element).get(name);
    const isAsItWas = form.shownValues.get(name) === oldValues.get(name);
    if (!control || !isAsItWas || typed.value === control.value) continue;
    control.value = typed.value;
    control.dispatchEvent(new Event("input"));
  }
}

/** Return a form's fields and lists by name. @param {Element} form */
function controlsIn(form) {
  /** @type {NodeListOf<HTMLInputElement>} */
  const controls = form.querySelectorAll("input:not([type]), select, textarea");
  return new Map([...controls].map((control) => [control.ariaLabel ?? control.id, control]));
}

/** @param {Setup} shown @param {string} [subject] what to put the focus on */
function draw(shown, subject) {
  form = new SetupForm(shown);
  showTools("Set-up", []);
  fill(byId("view"), form.element);
  const control = subject && document.getElementById(`setup-${subject}`);
  if (control) {
    control.scrollIntoView({ block: "center" });
    control.focus();
  }
}

class SetupForm {
  /** @param {Setup} shown */
  constructor(shown) {
    this.shown = shown;
    this.days = days();
    this.isSaved = false;
    this.projects = new ProjectTable(shown, () => this.clients.offer(this.projects.clients));
    this.clients = new ClientTable(shown);
    /** @param {"first_name" | "last_name" | "email" | "prefixes" | "calendar_emails"} name @param {Record<string, string>} more */
    const input = (name, more) => element("input", { id: `setup-${name}`, value: shown[name], ...more });
    this.texts = {
      first_name: input("first_name", { autocomplete: "given-name" }),
      last_name: input("last_name", { autocomplete: "family-name" }),
      email: input("email", { autocomplete: "email", inputmode: "email" }),
      prefixes: input("prefixes", { placeholder: "ACME, SHOP", autocomplete: "off" }),
      calendar_emails: input("calendar_emails", { placeholder: "dev@example.com", autocomplete: "off" }),
      calendars: element(
        "textarea",
        { id: "setup-calendars", rows: 1, placeholder: "~/Downloads/work.ics" },
        shown.calendars,
      ),
    };
    this.presets = shown.presets.map(({ id, is_chosen }) =>
      element("input", { type: "radio", name: "preset", value: id, checked: is_chosen }),
    );
    this.error = element("p", { class: "form-error", role: "alert" });
    this.element = this.#layout();
    this.shownValues = new Map([...controlsIn(this.element)].map(([name, { value }]) => [name, value]));
  }

  #layout() {
    const { shown, texts } = this;
    const suggested = shown.suggested_prefixes;
    const useSuggested = () => {
      texts.prefixes.value = suggested;
    };
    /** @param {Event} event */
    const onsubmit = async (event) => {
      event.preventDefault();
      if (await this.save()) go({ view: lastView });
    };
    /** Enter in a field must not end a form that is half filled in. @param {KeyboardEvent} event */
    const onkeydown = (event) =>
      event.key === "Enter" && event.target instanceof HTMLInputElement && event.preventDefault();
    return element(
      "form",
      { class: "sheet setup", onsubmit, onkeydown },
      element("h1", {}, shown.clients.length ? "Set-up" : "Whom do you work for?"),
      element(
        "p",
        { class: "faint" },
        "All of this is optional. It is kept in ",
        element("code", {}, shown.file),
        ".",
      ),
      shown.warnings.map((warning) => element("p", { class: "note caution" }, sentence(warning))),
      card(
        "projects",
        "Projects",
        `With their hours of ${shown.days}. Give a client to those that you bill.`,
        [...this.projects.elements],
      ),
      card("clients", "Clients", "", [this.clients.element]),
      card("you", "You", "As your statements name you.", [
        element(
          "div",
          { class: "fields" },
          field("First name", texts.first_name),
          field("Last name", texts.last_name),
          field("Email", texts.email),
        ),
      ]),
      card("time", "How time is counted", `Your total for ${shown.week} would be:`, [
        element(
          "div",
          { class: "presets", role: "radiogroup", "aria-label": "Time settings" },
          this.#presetCards(),
        ),
        shown.at_keyboard &&
          element(
            "p",
            {},
            "In that week you were at the keyboard for ",
            element("b", {}, shown.at_keyboard),
            ".",
          ),
      ]),
      card("more", "Meetings and tickets", "", [
        element(
          "div",
          { class: "fields" },
          field(
            "Calendar",
            texts.calendars,
            "The path of an exported .ics file, a folder of them, or Google's zip. One on each line.",
          ),
          field(
            "Your addresses in it",
            texts.calendar_emails,
            "So that meetings which you declined are left out.",
          ),
          field(
            "Ticket prefixes",
            texts.prefixes,
            suggested
              ? button(`Use those of your branches: ${suggested}`, useSuggested, { class: "link" })
              : "ACME finds ACME-123 in branches, titles and commits.",
          ),
        ),
      ]),
      element(
        "footer",
        {},
        this.error,
        button("Discard changes", () => draw(shown)),
        element("button", { class: "primary" }, "Save and go on"),
      ),
    );
  }

  #presetCards() {
    return this.shown.presets.map(({ id, summary, length }, index) =>
      element(
        "label",
        { class: "preset" },
        this.presets[index],
        element("b", {}, id === "own" ? "Your own" : sentence(`${id} `)),
        element("span", { class: "preset-total" }, length),
        element("small", {}, summary),
      ),
    );
  }

  get changes() {
    const shown = /** @type {Record<string, unknown>} */ (this.shown);
    const texts = Object.entries(this.texts).filter(([name, { value }]) => value !== shown[name]);
    const preset = this.presets.find(({ checked, defaultChecked }) => checked && !defaultChecked);
    return {
      ...Object.fromEntries(texts.map(([name, { value }]) => [name, value])),
      ...(preset && { preset: preset.value }),
      ...this.projects.changes,
      ...this.clients.changes,
    };
  }

  get isChanged() {
    return !this.isSaved && Object.keys(this.changes).length > 0;
  }

  /** Save what was changed, and resolve to whether that went well. */
  async save() {
    if (!this.isChanged) return true;
    if (this.element.inert) return false;
    const focused = document.activeElement;
    this.element.inert = true;
    try {
      await post("save", { ...this.days, revision: this.shown.revision, form: this.changes });
      this.isSaved = true;
      tell(`Saved in ${this.shown.file}.`);
    } catch (error) {
      this.element.inert = false;
      if (focused instanceof HTMLElement) focused.focus();
      this.error.textContent = textOf(error);
      if (error instanceof Refusal && error.isStale) {
        warn(error, "Nothing was saved. Look the form over, and save again.");
        await reloadKeepingChanges();
      }
    }
    return this.isSaved;
  }
}

/** @param {string} id @param {string} title @param {string} lead @param {import("../dom.js").Child[]} parts */
function card(id, title, lead, parts) {
  return element(
    "section",
    { class: "card", "aria-label": title },
    element("h2", { id: `setup-${id}`, tabindex: -1 }, title),
    lead && element("p", { class: "faint" }, lead),
    parts,
  );
}
