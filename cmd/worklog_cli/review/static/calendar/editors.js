/** Puts together what is shown of a chosen block or of new time, and makes a request of what is typed there. */

import { button, element } from "../dom.js";
import { facts, heading, why } from "./details.js";
import { BlockForm, NEW_PROJECT } from "./form.js";
import { clockAt } from "./geometry.js";

/** @import { CalendarBlock, CalendarDay, Week } from "../types.js" */
/** @typedef {{start: number, end: number}} Stretch */

/**
 * @typedef {object} Editor
 * @property {string | Stretch} subject the id of the block's row, or the new time
 * @property {import("../dom.js").Child[]} parts
 * @property {BlockForm} [form]
 * @property {(moved?: Stretch) => Promise<boolean>} [submit] resolves to whether all that was typed is saved
 */

/**
 * @typedef {object} Actions
 * @property {(request: object, done: string, options: {form: BlockForm, keeps: Stretch}) => Promise<boolean>} send
 * @property {(block: CalendarBlock) => void} remove
 * @property {() => void} dismiss
 */

/** @param {Week} week @param {CalendarDay} day @param {CalendarBlock} block @param {Actions} actions @returns {Editor} */
export function blockEditor(week, day, block, { send, remove, dismiss }) {
  const subject = block.row;
  const head = heading(
    `${block.starts}–${block.ends}`,
    `${day.name} · ${block.length}`,
    block.project,
    dismiss,
  );
  if (block.lock) return { subject, parts: [head, ...facts(week, block), why(day, block)] };
  if (block.kind === "removed") {
    const restore = button("Restore", () => remove(block), { class: "primary" });
    return { subject, parts: [head, element("div", { class: "actions" }, restore), why(day, block)] };
  }
  const isProposal = block.kind === "proposal";
  /** @param {Stretch} [moved] where it was dragged to */
  const submit = async (moved) => {
    if (!(isProposal || moved || form.isChanged)) return true;
    const request = { type: "amend", row: block.row, ...form.changes, ...moved };
    return send(request, isProposal ? `Claimed ${block.length}.` : "Changed.", {
      form,
      keeps: moved ?? block,
    });
  };
  const buttons = [
    element("button", { class: "primary" }, isProposal ? "Claim" : "Save"),
    button(isProposal ? "Not work" : "Remove", () => remove(block), { class: "danger" }),
  ];
  const { words, project, ticket, billable, starts: start, ends: end } = block;
  const initial = { words, project, ticket, billable, start, end };
  const form = new BlockForm(week, initial, { placeholder: block.filler, buttons, submit });
  return { subject, parts: [head, form.element, why(day, block)], form, submit };
}

/** Offer new time for the project of the work before it. @param {Week} week @param {CalendarDay} day @param {Stretch} draft @param {Actions} actions @returns {Editor} */
export function draftEditor(week, day, draft, { send, dismiss }) {
  const open = week.days.flatMap(({ blocks }) => blocks).filter((block) => block.project && !block.lock);
  const near = open.findLast(({ start }) => start <= draft.start) ?? open[0];
  const project = week.projects.find(({ id }) => id === near?.project) ?? week.projects[0];
  const submit = () => {
    const request = { type: "enter", day: day.date, ...draft, ...form.changes, project: form.values.project };
    return send(request, "Added.", { form, keeps: draft });
  };
  const buttons = [element("button", { class: "primary" }, "Add"), button("Cancel", dismiss)];
  const [start, end] = [clockAt(week, day, draft.start), clockAt(week, day, draft.end)];
  const initial = {
    words: "",
    project: project?.id ?? NEW_PROJECT,
    ticket: "",
    billable: project?.billable ?? true,
    start,
    end,
  };
  const form = new BlockForm(week, initial, { placeholder: "What did you do?", buttons, submit });
  return { subject: draft, parts: [heading("Add time", day.name, "", dismiss), form.element], form, submit };
}
