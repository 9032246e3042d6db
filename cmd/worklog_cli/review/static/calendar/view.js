/** The calendar: puts the grid and what stands beside it on the page, and acts on what the user does there. */

import { get, Refusal } from "../api.js";
import { plusDays } from "../dates.js";
import { button, byId, counted, element, fill } from "../dom.js";
import { clearMessages, tell, textOf, warn } from "../messages.js";
import { go, note, place, today } from "../place.js";
import { Board } from "./board.js";
import { facts, heading, why } from "./details.js";
import { follow, timeUnder } from "./drag.js";
import { BlockForm } from "./form.js";
import { clockAt, STEP } from "./geometry.js";
import { drawn } from "./grid.js";
import { onKey } from "./keys.js";
import { CalendarState } from "./state.js";
import { overview } from "./summary.js";

/** @import { CalendarBlock, CalendarDay } from "../types.js" */

const USUAL_LENGTH = 6 * STEP;
const board = new Board((date) => leaveForm(() => showDay(date)));
/** @type {CalendarState} */
let state;
/** @type {{form: BlockForm, submit: () => Promise<boolean>} | undefined} */
let editing;

/** @type {import("../place.js").View} */
export const calendar = {
  async show({ day, at, subject }, isCurrent) {
    const week = await get("week", { day });
    if (!isCurrent()) return;
    const chosen = board.element.isConnected ? state.chosen : undefined;
    state = new CalendarState(week);
    state.chosen = at ? { at: Number(at) } : chosen;
    if (!board.element.isConnected) fill(byId("view"), board.element);
    draw();
    if (at || !state.placed) board.scrollToWork(state);
    if (at) subject === "words" ? editChosen() : board.focusChosen();
  },
  async settle() {
    await state.settled;
    return !editing?.form.isChanged || editing.submit();
  },
  isBusy: () => Boolean(state.draft || editing?.form.isChanged),
};

function draw() {
  const { week } = state;
  document.title = `${week.name} · worklog`;
  const focusedTool = byId("tools").querySelector(":focus")?.id;
  fill(
    byId("tools"),
    button("‹", () => turn(-7), { id: "earlier", class: "icon", "aria-label": "Previous week" }),
    element("h1", {}, week.name),
    button("›", () => turn(7), { id: "later", class: "icon", "aria-label": "Next week" }),
    button("Today", () => go({ day: today }), { id: "today", class: "wide-only" }),
    element("span", { class: "spacer" }),
    button("−", () => board.zoom(-1), { id: "out", class: "icon wide-only", "aria-label": "Zoom out" }),
    button("+", () => board.zoom(1), { id: "in", class: "icon wide-only", "aria-label": "Zoom in" }),
    button("Undo", undo, { id: "undo", "aria-disabled": String(!week.can_undo) }),
    button("Add", () => leaveForm(addAfterChosen), { id: "add", "aria-label": "Add time" }),
  );
  if (focusedTool) document.getElementById(focusedTool)?.focus();
  board.draw(week, place.day);
  drawChoice();
}

/** Show what is chosen, in the grid and beside it. */
function drawChoice() {
  const { week, placed, draft } = state;
  const draftDay = draft && state.dayAt(draft.start);
  editing = undefined;
  board.mark(state);
  if (draft && draftDay) board.showDetails(draftDetails(draftDay, draft), true);
  else if (placed) board.showDetails(blockDetails(placed.day, placed.block), true);
  else {
    const parts = overview(week, {
      claim: ({ rows, length }) =>
        change(() => ({ type: "claim", rows }), `Claimed ${counted(rows.length, "proposal")}: ${length}.`),
      highlight: (rows) => board.highlight(rows),
    });
    board.showDetails(parts, false);
  }
}

/** @param {CalendarDay} day @param {CalendarBlock} block */
function blockDetails(day, block) {
  const head = heading(
    `${block.starts}–${block.ends}`,
    `${day.name} · ${block.length}`,
    block.project,
    dismiss,
  );
  if (block.lock) return [head, ...facts(state.week, block), why(day, block)];
  if (block.kind === "removed") {
    const restore = button("Restore", () => remove(block), { class: "primary" });
    return [head, element("div", { class: "actions" }, restore), why(day, block)];
  }
  const isProposal = block.kind === "proposal";
  const submit = async () => {
    if (!isProposal && !form.isChanged) return true;
    const request = { type: "amend", row: block.row, ...form.changes };
    return change(() => request, isProposal ? `Claimed ${block.length}.` : "Changed.", {
      form,
      keeps: block,
    });
  };
  const buttons = [
    element("button", { class: "primary" }, isProposal ? "Claim" : "Save"),
    button(isProposal ? "Not work" : "Remove", () => remove(block), { class: "danger" }),
  ];
  const { words, project, ticket, billable, starts: start, ends: end } = block;
  const initial = { words, project, ticket, billable, start, end };
  const form = new BlockForm(state.week, initial, { placeholder: block.filler, buttons, submit });
  editing = { form, submit };
  return [head, form.element, why(day, block)];
}

/** @param {CalendarDay} day @param {import("./state.js").Draft} draft */
function draftDetails(day, draft) {
  const { week } = state;
  const open = week.days.flatMap(({ blocks }) => blocks).filter((block) => block.project && !block.lock);
  const near = open.findLast(({ start }) => start <= draft.start) ?? open[0];
  const project = near?.project ?? week.projects[0]?.id ?? "";
  const [start, end] = [clockAt(week, day, draft.start), clockAt(week, day, draft.end)];
  const submit = () => {
    const request = { type: "enter", day: day.date, ...draft, project, ...form.changes };
    request.project = /** @type {string} */ (form.values.project);
    return change(() => request, "Added.", { form, keeps: draft });
  };
  const buttons = [element("button", { class: "primary" }, "Add"), button("Cancel", dismiss)];
  const initial = { words: "", project, ticket: "", billable: true, start, end };
  const form = new BlockForm(week, initial, { placeholder: "What did you do?", buttons, submit });
  editing = { form, submit };
  return [heading("Add time", day.name, "", dismiss), form.element];
}

/**
 * Send a correction, show the week as it then is, and resolve to whether that went well.
 * @param {() => object | undefined} request
 * @param {string} done what to tell the user
 * @param {object} [options]
 * @param {BlockForm} [options.form] that it came from, which is kept if it is refused
 * @param {{start: number, end: number}} [options.keeps] the stretch whose block is chosen afterwards
 */
async function change(request, done, { form, keeps } = {}) {
  const own = state;
  if (form?.element.inert) return false;
  const hadFocus = board.element.contains(document.activeElement);
  form?.element.toggleAttribute("inert", true);
  try {
    if (!(await own.correct(request))) return false;
    if (keeps) own.choose(own.countedIn(keeps));
    tell(done, button("Undo", undo));
    return true;
  } catch (error) {
    const isStale = error instanceof Refusal && error.isStale;
    if (!form || isStale) warn(error, isStale ? "The page is up to date now." : "");
    else {
      form.element.inert = false;
      form.error.textContent = textOf(error);
      form.words.focus();
    }
    return false;
  } finally {
    const keepsForm = form && !form.element.inert;
    if (own === state && board.element.isConnected && !keepsForm) {
      draw();
      if (hadFocus) board.focusChosen();
    }
  }
}

async function undo() {
  try {
    if (!(await state.undo())) return;
    state.draft = undefined;
    tell("Undone.");
  } catch (error) {
    warn(error);
  }
  // The change may have been made in another week, and the month's view may be showing by now.
  const dates = state.week.days.map(({ date }) => date);
  if (!board.element.isConnected) return go({ view: "calendar", day: dates[0] });
  const hadFocus = board.element.contains(document.activeElement);
  if (!dates.includes(place.day)) note({ day: dates[0] });
  draw();
  if (hadFocus) board.focusChosen();
}

/** @param {CalendarBlock} block */
function claim(block) {
  if (block.kind !== "proposal") return;
  change(() => ({ type: "claim", rows: [block.row] }), `Claimed ${block.length}.`);
}

/** Remove a block, dismiss a proposal, or restore removed time. @param {CalendarBlock} block */
function remove({ kind, row, length }) {
  const done = { proposal: "It will not be proposed again.", removed: "Restored." }[
    /** @type {string} */ (kind)
  ];
  change(() => ({ type: kind === "proposal" ? "dismiss" : "remove", row }), done ?? `Removed ${length}.`);
}

/** @param {CalendarBlock} block @param {{start: number, end: number}} stretch */
function move(block, stretch) {
  change(() => ({ type: "amend", row: block.row, ...stretch }), "Moved.", { keeps: stretch });
}

/** Move an edge of the chosen block, as it is when its turn comes. @param {"start" | "end"} edge @param {number} seconds */
function nudge(edge, seconds) {
  const stretch = { start: 0, end: 0 };
  const request = () => {
    const block = state.placed?.block;
    if (!block?.is_whole || block.kind === "proposal" || block.kind === "removed") return undefined;
    Object.assign(stretch, { start: block.start, end: block.end, [edge]: block[edge] + seconds });
    if (stretch.start >= stretch.end) return undefined;
    state.chosen = { at: Math.max(block.start, stretch.start) };
    return { type: "amend", row: block.row, ...stretch };
  };
  change(request, "Moved.");
}

/** Go on once what was typed in the form is saved. @param {() => void} next */
async function leaveForm(next) {
  if (!editing?.form.isChanged || (await editing.submit())) next();
}

/** @param {CalendarBlock | undefined} block */
function choose(block) {
  state.choose(block);
  const day = state.placed?.day.date;
  if (day && day !== place.day) showDay(day, true);
  drawChoice();
  board.focusChosen();
}

/** Close the details, and drop what was typed there. */
function dismiss() {
  const wasAt = state.placed?.block.row;
  state.choose(undefined);
  drawChoice();
  board.focusRow(wasAt);
}

function editChosen() {
  if (editing) editing.form.words.select();
  board.focusDetails(editing?.form.words);
}

/** @param {string} day @param {boolean} [keepsChoice] */
function showDay(day, keepsChoice = false) {
  note({ day });
  board.showDay(day);
  if (keepsChoice) return;
  state.choose(undefined);
  drawChoice();
  board.scrollToWork(state, { onlyIfNarrow: true });
}

/** @param {{start: number, end: number}} stretch */
function add(stretch) {
  clearMessages();
  state.choose(undefined);
  state.draft = stretch;
  drawChoice();
  editChosen();
}

/** Offer half an hour after the chosen block, or else after the last of the day that is shown. */
function addAfterChosen() {
  const day = state.placed?.day ?? state.week.days.find(({ date }) => date === place.day);
  if (!day) return;
  const morning = day.quarters[state.week.axis.indexOf("09:00")] ?? day.start;
  const after = state.placed?.block.end ?? day.blocks.at(-1)?.end ?? morning;
  const start = Math.min(after, day.end - USUAL_LENGTH);
  add({ start, end: start + USUAL_LENGTH });
}

/** @param {number} days */
function turn(days) {
  go({ day: plusDays(place.day, days) });
}

/** @param {EventTarget | null} target */
function placedAt(target) {
  const block = target instanceof Element && target.closest(".block");
  return block ? drawn.get(block) : undefined;
}

board.grid.addEventListener("pointerdown", (press) => {
  follow(press, state.week, {
    add: (_, stretch) => leaveForm(() => add(stretch)),
    move: (_, block, stretch) => move(block, stretch),
  });
});

board.grid.addEventListener("click", ({ target, clientY, detail }) => {
  const placed = placedAt(target);
  const column = /** @type {Element} */ (target).closest(".day");
  const day = state.week.days.find(({ date }) => date === column?.getAttribute("data-date"));
  if (placed) {
    const claims = /** @type {Element} */ (target).matches(".claim");
    leaveForm(() => (claims ? claim(placed.block) : choose(placed.block)));
  } else if (state.placed || state.draft || detail === 0) {
    leaveForm(() => choose(undefined));
  } else if (column && day && !(/** @type {Element} */ (target).closest(".signs"))) {
    const start = Math.floor(timeUnder(column, day, clientY) / (3 * STEP)) * 3 * STEP;
    add({ start, end: Math.min(start + USUAL_LENGTH, day.end) });
  }
});

addEventListener("keydown", (event) => {
  if (!board.element.isConnected) return;
  const focused = placedAt(event.target);
  /** @param {() => void} command */
  const onFocused = (command) => () =>
    leaveForm(() => {
      if (focused && focused.block !== state.placed?.block) choose(focused.block);
      command();
    });
  onKey(event, state.week, focused, {
    choose: ({ block }) => leaveForm(() => choose(block)),
    edit: onFocused(editChosen),
    claim: onFocused(() => state.placed && claim(state.placed.block)),
    remove: onFocused(() => state.placed && remove(state.placed.block)),
    nudge: (edge, seconds) => onFocused(() => nudge(edge, seconds))(),
    add: onFocused(addAfterChosen),
    undo,
    escape: dismiss,
    turn,
  });
});
