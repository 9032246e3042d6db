/** The set-up's table of clients and their terms. A client that is typed for a project gets a row at once. */

import { choice, element, fill } from "../dom.js";

/** @import { Setup, SetupClient } from "../types.js" */

const STEPS = ["1m", "5m", "6m", "10m", "15m", "30m", "1h"];
const HEADINGS = ["Client", "Hourly rate", "Currency", "Round to", "Meetings with"];

export class ClientTable {
  element = element("div");
  /** By name in lower case. A row stays after its name is gone, in case that is typed again. @type {Map<string, ClientRow>} */
  #rows = new Map();
  /** @type {ClientRow[]} */
  #shown = [];
  #known;

  /** @param {Setup} setup */
  constructor({ clients }) {
    this.#known = clients.map(({ name }) => name);
    for (const client of clients) this.#rows.set(client.name.toLowerCase(), new ClientRow(client));
    this.offer([]);
  }

  /** Show a row for each known client, and for each of these. @param {string[]} typed */
  offer(typed) {
    // A known client's new name means that client.
    const newNames = this.#shown.map((row) => row.name?.value.trim().toLowerCase());
    const names = [...this.#known, ...typed.filter((name) => !newNames.includes(name.toLowerCase()))];
    // A name that is being corrected keeps the terms that were typed for it.
    const [renamed] = this.#shown.filter(
      ({ client }) => !names.some((name) => name.toLowerCase() === client.name.toLowerCase()),
    );
    const rows = names.map((name) => {
      const blank = { id: "", name, rate: "", currency: "", round_to: "", meetings: "", later_rates: "" };
      const row = this.#rows.get(name.toLowerCase()) ?? new ClientRow(blank);
      if (renamed && !this.#shown.includes(row)) row.copy(renamed);
      this.#rows.set(name.toLowerCase(), row);
      return row;
    });
    this.#shown = [...new Set(rows)];
    if (!rows.length) {
      fill(
        this.element,
        element("p", { class: "faint" }, "Type a client beside a project, and give its rate here."),
      );
      return;
    }
    const headings = HEADINGS.map((name) => element("th", { scope: "col" }, name));
    fill(
      this.element,
      element(
        "table",
        { class: "clients" },
        element("thead", {}, element("tr", {}, headings)),
        element(
          "tbody",
          {},
          this.#shown.map((row) => row.element),
        ),
      ),
      element(
        "small",
        {},
        "A meeting in your calendar counts for a client if a guest has this domain, or its title this word.",
      ),
    );
  }

  get changes() {
    const changed = this.#shown.filter((row) => Object.keys(row.changes).length);
    return changed.length
      ? { clients: Object.fromEntries(changed.map((row) => [row.client.name, row.changes])) }
      : {};
  }
}

class ClientRow {
  /** @param {SetupClient} client */
  constructor(client) {
    this.client = client;
    const { name } = client;
    /** @param {string} value @param {string} label @param {Record<string, string>} more */
    const input = (value, label, more) =>
      element("input", { value, "aria-label": label, autocomplete: "off", ...more });
    /** @type {[string, string][]} */
    const steps = [...new Set([...STEPS, client.round_to])].filter(Boolean).map((step) => [step, step]);
    this.controls = {
      rate: input(client.rate, `Rate of ${name}`, {
        inputmode: "decimal",
        ...(client.id && { id: `setup-${client.id}` }),
      }),
      currency: input(client.currency, `Currency of ${name}`, { placeholder: "EUR, USD…" }),
      round_to: choice([["", "Exact"], ...steps], client.round_to, { "aria-label": `Rounding of ${name}` }),
      meetings: input(client.meetings, `Meetings with ${name}`, { placeholder: "Domain or word" }),
    };
    // A client that is not saved yet is named beside its project.
    this.name = client.id ? input(name, `Name of ${name}`, {}) : undefined;
    const later = client.later_rates && element("small", {}, `Rate ${client.later_rates}`);
    this.element = element(
      "tr",
      {},
      element("th", { scope: "row" }, this.name ?? name, later),
      Object.values(this.controls).map((control, index) =>
        element("td", { "data-label": HEADINGS[index + 1] }, control),
      ),
    );
  }

  /** @param {ClientRow} other */
  copy(other) {
    const theirs = Object.values(other.controls);
    for (const [index, control] of Object.values(this.controls).entries())
      control.value = theirs[index]?.value ?? "";
  }

  get changes() {
    const shown = /** @type {Record<string, string>} */ (this.client);
    const controls = { ...this.controls, ...(this.name && { name: this.name }) };
    const changed = Object.entries(controls).filter(([name, { value }]) => value !== shown[name]);
    return Object.fromEntries(changed.map(([name, { value }]) => [name, value]));
  }
}
