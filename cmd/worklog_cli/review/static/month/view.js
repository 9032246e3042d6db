/** The month: what needs attention, and each client's rows with the way to its bill. */

import { get, post, Refusal } from "../api.js";
import { monthOf, plusDays } from "../dates.js";
import { button, byId, element, fill, showTools } from "../dom.js";
import { tell, warn } from "../messages.js";
import { go, linkTo } from "../place.js";
import { attentionList } from "./attention.js";
import { openClosing } from "./closing.js";
import { downloads } from "./downloads.js";

/** @import { ClientMonth, ClosedBill, Month, MonthRow } from "../types.js" */

/** @type {import("../place.js").View} */
export const month = {
  async show({ first, last }, isCurrent) {
    const shown = await get("month", { first, last });
    if (isCurrent()) draw(shown);
  },
};

/** @param {Month} month @param {string} [focused] the id of the client to put the focus on */
function draw(month, focused) {
  const { first, last } = month;
  showTools(month.name, [
    button("‹", () => go(monthOf(plusDays(monthOf(first).first, -1))), {
      id: "earlier",
      class: "icon",
      "aria-label": "Previous month",
    }),
    element("h1", {}, month.name),
    button("›", () => go(monthOf(plusDays(monthOf(last).last, 1))), {
      id: "later",
      class: "icon",
      "aria-label": "Next month",
    }),
  ]);
  /** @param {string} client its id */
  const close = (client) => openClosing(month, client, (closed) => draw(closed, client));
  fill(
    byId("view"),
    element(
      "div",
      { class: "sheet month" },
      summary(month),
      month.clients.length > 1 &&
        element("nav", { class: "client-list", "aria-label": "Clients" }, month.clients.map(clientLink)),
      !month.is_over && notOver(month),
      attentionList(month, close),
      month.clients.map((client) => clientCard(month, client, close)),
      !month.clients.length && element("p", { class: "empty" }, "No work was found in these days."),
    ),
  );
  if (focused) document.getElementById(`client-${focused}`)?.focus();
}

/** @param {Month} month */
function summary({ amounts, first, last }) {
  const from = element("input", { type: "date", value: first, required: true });
  const to = element("input", { type: "date", value: last, required: true });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    go({ first: from.value, last: to.value });
  };
  return element(
    "div",
    { class: "month-summary" },
    element("p", { class: "month-total" }, amounts.join(" + ")),
    element(
      "form",
      { class: "actions", "aria-label": "Other days", onsubmit },
      element("label", {}, "From ", from),
      element("label", {}, "to ", to),
      element("button", {}, "Show"),
    ),
  );
}

/** @param {ClientMonth} client */
function clientLink({ id, name, amounts, billed_hours, hours, open_days }) {
  const onclick = () => {
    byId(`client-${id}`).closest(".card")?.scrollIntoView();
    byId(`client-${id}`).focus();
  };
  return element(
    "button",
    { type: "button", onclick },
    element("span", {}, name || "No client"),
    element("b", {}, amounts.join(" + ") || `${id ? billed_hours : hours} h`),
    element("small", {}, id ? (open_days ? "Open" : "Closed") : "Not billed"),
  );
}

/** @param {Month} month */
function notOver({ first }) {
  const before = element(
    "a",
    { href: linkTo(monthOf(plusDays(monthOf(first).first, -1))) },
    "the month before",
  );
  return element(
    "p",
    { class: "note" },
    "Only days that are over can be closed. Go to ",
    before,
    ", or end the days earlier.",
  );
}

/** @param {Month} month @param {ClientMonth} client @param {(client: string) => void} close */
function clientCard(month, client, close) {
  const name = client.name || "No client";
  const { open_days } = client;
  return element(
    "section",
    { class: "card client", "aria-label": name },
    element(
      "header",
      {},
      element("h2", { id: `client-${client.id}`, tabindex: -1 }, name),
      element("p", { class: "faint" }, client.id ? `${client.billed_hours} h billed` : `${client.hours} h`),
      element("p", { class: "client-total" }, client.amounts.join(" + ")),
    ),
    client.bills.map((bill) => closedNote(month, client, bill)),
    open_days &&
      element(
        "div",
        { class: "actions" },
        client.bills.length > 0 && element("span", {}, `Open: ${open_days.days}`),
        month.is_over && button("Preview and close…", () => close(client.id), { class: "primary" }),
        downloads(month, client, open_days),
      ),
    element(
      "details",
      { open: Boolean(client.id) },
      element("summary", {}, client.rows.length === 1 ? "1 row" : `${client.rows.length} rows`),
      rowTable(client),
    ),
  );
}

/** @param {Month} month @param {ClientMonth} client @param {ClosedBill} bill */
function closedNote(month, client, bill) {
  const { first, last, revision } = month;
  const reopen = async () => {
    if (!confirm(`Reopen ${bill.ref}? Its days will follow the evidence again, and can be changed.`)) return;
    try {
      draw(await post("reopen", { first, last, revision, file: bill.file }), client.id);
      tell(`Reopened ${bill.ref}.`);
    } catch (error) {
      warn(error);
      if (error instanceof Refusal && error.isStale) draw(await get("month", { first, last }), client.id);
    }
  };
  return element(
    "div",
    { class: "note good actions" },
    element(
      "p",
      {},
      "Closed as ",
      element("b", {}, bill.ref),
      [bill.days, ...bill.amounts].map((fact) => `, ${fact}`),
    ),
    downloads(month, client, bill),
    button("Reopen", reopen, { "aria-label": `Reopen ${bill.ref}` }),
  );
}

/** @param {ClientMonth} client */
function rowTable({ rows }) {
  const headings = ["Day", "Project", "Work", "Worked", "Billed hours", "Amount"];
  return element(
    "table",
    { class: "rows" },
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        headings.map((heading) => element("th", { scope: "col" }, heading)),
      ),
    ),
    element("tbody", {}, rows.map(tableRow)),
  );
}

/** @param {MonthRow} row */
function tableRow(row) {
  const href = linkTo({ view: "calendar", day: row.day, at: String(row.at) });
  const tickets = row.tickets.map((ticket) => element("span", { class: "ticket" }, ticket));
  return element(
    "tr",
    {},
    element("td", {}, element("a", { href }, row.day_name)),
    element("td", {}, row.project),
    element(
      "td",
      {},
      element("span", { class: row.is_weak ? "filler" : undefined }, row.description),
      " ",
      tickets,
    ),
    element("td", {}, row.hours),
    element("td", {}, row.billed_hours || element("span", { class: "faint" }, "not billable")),
    element("td", {}, row.amount),
  );
}
