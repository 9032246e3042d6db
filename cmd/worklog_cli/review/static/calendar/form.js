/** The form that enters new time, or changes a block. */

import { choice, element, field } from "../dom.js";

/** @import { Week } from "../types.js" */

/**
 * @typedef {object} Values
 * @property {string} words
 * @property {string | {name: string, client: string}} project its id, or a new one
 * @property {string} ticket
 * @property {string} start
 * @property {string} end
 * @property {boolean} billable
 */

export const NEW_PROJECT = "new";

export class BlockForm {
  /**
   * @param {Week} week
   * @param {Values & {project: string}} initial
   * @param {object} options
   * @param {string} options.placeholder for the words
   * @param {HTMLElement[]} options.buttons
   * @param {() => void} options.submit
   */
  constructor(week, initial, { placeholder, buttons, submit }) {
    this.initial = initial;
    /** @param {string} name @param {string} value */
    const text = (name, value) => element("input", { name, value, autocomplete: "off", spellcheck: "false" });
    /** @type {[string, string][]} */
    const projects = week.projects.map(({ id, label, client }) => [
      id,
      client ? `${label} · ${client}` : label,
    ]);
    const clients = [...new Set(week.projects.map(({ client }) => client).filter(Boolean))];
    this.words = element("textarea", { name: "words", rows: 3, placeholder }, initial.words);
    this.project = choice([...projects, [NEW_PROJECT, "Another project…"]], initial.project, {
      name: "project",
    });
    this.name = text("name", "");
    this.client = element("input", { name: "client", list: "known-clients", autocomplete: "off" });
    this.ticket = text("ticket", initial.ticket);
    this.start = text("start", initial.start);
    this.end = text("end", initial.end);
    this.billable = element("input", { type: "checkbox", name: "billable", checked: initial.billable });
    this.error = element("p", { class: "form-error", role: "alert" });
    const newProject = element(
      "div",
      { class: "pair" },
      field("Name", this.name),
      field("Client", this.client),
    );
    const showNewProject = () => {
      newProject.hidden = this.project.value !== NEW_PROJECT;
    };
    showNewProject();
    /** @param {string} id */
    const isBillable = (id) => week.projects.find((project) => project.id === id)?.billable ?? true;
    // The box follows the project's rule, unless the user has said otherwise for this block.
    this.followsProject = initial.billable === isBillable(initial.project);
    this.billable.addEventListener("change", () => {
      this.followsProject = this.billable.checked === isBillable(this.project.value);
    });
    this.project.addEventListener("change", () => {
      showNewProject();
      if (this.followsProject) this.billable.checked = isBillable(this.project.value);
    });
    this.element = element(
      "form",
      { class: "block-form" },
      field("Words", this.words),
      field("Project", this.project),
      newProject,
      element(
        "datalist",
        { id: "known-clients" },
        clients.map((value) => element("option", { value })),
      ),
      element(
        "div",
        { class: "triple" },
        field("From", this.start),
        field("To", this.end),
        field("Ticket", this.ticket),
      ),
      element("label", { class: "tick" }, this.billable, "Billable"),
      this.error,
      element("div", { class: "actions" }, buttons),
    );
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      submit();
    });
    this.element.addEventListener("keydown", (event) => {
      // A row's words are one line, and not every browser submits from a list.
      const submits = event.target === this.words || event.target === this.project;
      if (submits && event.key === "Enter" && !event.isComposing) {
        event.preventDefault();
        submit();
      }
    });
  }

  /** @returns {Values} */
  get values() {
    const isNew = this.project.value === NEW_PROJECT;
    return {
      words: this.words.value,
      project: isNew ? { name: this.name.value, client: this.client.value } : this.project.value,
      ticket: this.ticket.value,
      start: this.start.value,
      end: this.end.value,
      billable: this.billable.checked,
    };
  }

  /** Only what the user has changed, so that masked text is never written back. @returns {Partial<Values>} */
  get changes() {
    const initial = /** @type {Record<string, unknown>} */ (this.initial);
    const isOffered = (/** @type {string} */ name) =>
      name === "project" && initial.project === NEW_PROJECT && !this.name.value;
    const changed = Object.entries(this.values).filter(
      ([name, value]) => value !== initial[name] && !isOffered(name),
    );
    const hasOwnBilling = !this.followsProject && this.project.value !== initial.project;
    return { ...Object.fromEntries(changed), ...(hasOwnBilling && { billable: this.billable.checked }) };
  }

  /** Take over what was typed in another form, whose block has been changed meanwhile. @param {BlockForm} other */
  adopt(other) {
    for (const name of /** @type {const} */ (["words", "project", "ticket", "start", "end"])) {
      if (name in other.changes) this[name].value = other[name].value;
    }
    [this.name.value, this.client.value] = [other.name.value, other.client.value];
    this.project.dispatchEvent(new Event("change"));
    if ("billable" in other.changes) this.billable.checked = other.billable.checked;
  }

  /** Whether the user is filling it in, and has not sent it. */
  get isInUse() {
    return !this.element.inert && (this.isChanged || this.element.matches(":focus-within"));
  }

  get isChanged() {
    return Object.keys(this.changes).length > 0;
  }
}
