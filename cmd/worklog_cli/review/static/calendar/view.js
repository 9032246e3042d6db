/** The calendar: puts the grid and what stands beside it on the page, and acts on what the user does there. */

import { get, Refusal } from "../api.js";
import { monthOf, plusDays } from "../dates.js";
import { button, byId, counted, fill } from "../dom.js";
import { clearMessages, tell, textOf, warn } from "../messages.js";
import { go, note, place } from "../place.js";
import { Board } from "./board.js";
import { follow, timeUnder } from "./drag.js";
import { blockEditor, draftEditor } from "./editors.js";
import { STEP } from "./geometry.js";
import { dayOf, drawn } from "./grid.js";
import { onKey } from "./keys.js";
import { CalendarState } from "./state.js";
import { overview } from "./summary.js";
import { drawToolbar } from "./toolbar.js";

/** @import { CalendarBlock } from "../types.js" */

const USUAL_LENGTH = 6 * STEP;
const board = new Board((date) => leaveForm(() => showDay(date)));
/** @type {CalendarState} */
let state;
/** @type {import("./editors.js").Editor | undefined} */
let editor;

/** @type {import("../place.js").View} */
export const calendar = {
  async show({ day, at, subject }, isCurrent) {
    // A key that is pressed meanwhile must not change the week that is being left.
    const hadFocus = board.element.contains(document.activeElement);
    board.element.inert = board.element.isConnected && !state.week.days.some(({ date }) => date === day);
    /** @type {import("../types.js").Week} */
    const week = await get("week", { day });
    if (!isCurrent()) return;
    board.element.inert = false;
    if (week.days.every(({ date }) => date < place.first || place.last < date)) note(monthOf(day));
    const chosen = board.element.isConnected ? state.chosen : undefined;
    state = new CalendarState(week);
    editor = undefined;
    state.chosen = at ? { at: Number(at) } : chosen;
    if (!board.element.isConnected) fill(byId("view"), board.element);
    draw();
    if (at || !state.placed) board.scrollToWork(state);
    if (at && subject === "words") editChosen();
    else if (at || hadFocus) board.focusChosen();
  },
  async settle() {
    await state.settled;
    return saveForm();
  },
  isBusy: () => Boolean(state.draft || editor?.form?.isChanged),
};

function draw() {
  drawToolbar(state.week, {
    turn,
    undo,
    zoom: (steps) => board.zoom(steps),
    add: () => leaveForm(addAfterChosen),
  });
  board.draw(state.week, place.day);
  drawChoice();
}

/** Show what is chosen, in the grid and beside it. */
function drawChoice() {
  const { week, placed, draft } = state;
  board.mark(state);
  // The answer to an earlier change must not take away a form that is being filled in.
  const inUse = editor?.form?.isInUse ? editor.form : undefined;
  if (inUse && editor?.subject === (draft ?? placed?.block.row)) return;
  const focused = inUse?.element.querySelector(":focus")?.getAttribute("name");
  const draftDay = draft && state.dayAt(draft.start);
  /** @type {import("./editors.js").Actions} */
  const actions = { send: (request, done, options) => change(() => request, done, options), remove, dismiss };
  if (draft && draftDay) editor = draftEditor(week, draftDay, draft, actions);
  else editor = placed && blockEditor(week, placed.day, placed.block, actions);
  const highlight = (/** @type {string[]} */ rows) => board.highlight(rows);
  board.showDetails(editor?.parts ?? overview(week, { claim: claimAll, highlight }), Boolean(editor));
  if (inUse) editor?.form?.adopt(inUse);
  /** @type {HTMLElement | null | undefined} */ (
    editor?.form?.element.querySelector(`[name="${focused}"]`)
  )?.focus();
}

/** Choose a block or none, and drop the form of the last. @param {CalendarBlock | undefined} block */
function startAfresh(block) {
  state.choose(block);
  editor = undefined;
}

/**
 * Send a correction, show the week as it then is, and resolve to whether that went well.
 * @param {() => object | undefined} request
 * @param {string} done what to tell the user
 * @param {object} [options]
 * @param {import("./form.js").BlockForm} [options.form] that it came from, which is kept if it is refused
 * @param {{start: number, end: number}} [options.keeps] the stretch whose block is chosen afterwards
 * @param {string} [options.moved] the id of a row that was dragged
 */
async function change(request, done, { form, keeps, moved } = {}) {
  const own = state;
  const others = new Set(own.entries.filter((row) => row !== (moved ?? own.placed?.block.row)));
  if (form?.element.inert) return false;
  const hadFocus = board.element.contains(document.activeElement);
  form?.element.toggleAttribute("inert", true);
  try {
    if (!(await own.correct(request))) return false;
    if (keeps) own.choose(own.countedIn(keeps));
    const replaced = keeps ? [...others].filter((row) => !own.entries.includes(row)).length : 0;
    const loss = replaced > 0 && `It replaces time that was entered in ${counted(replaced, "other block")}.`;
    const keptTicket =
      form?.changes.ticket === "" && own.placed?.block.ticket && "Its words name the ticket, so that stays.";
    tell([done, loss, keptTicket].filter(Boolean).join(" "), button("Undo", undo));
    return true;
  } catch (error) {
    const isStale = error instanceof Refusal && error.isStale;
    if (!form || isStale) warn(error, isStale ? "The page is up to date now." : "");
    if (form) {
      form.element.inert = false;
      form.error.textContent = isStale ? "" : textOf(error);
      form.words.focus();
    }
    return false;
  } finally {
    if (own === state && board.element.isConnected) {
      draw();
      if (hadFocus && !board.element.contains(document.activeElement)) board.focusChosen();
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

/** @param {import("../types.js").Bundle} bundle */
function claimAll({ rows, length }) {
  change(() => ({ type: "claim", rows }), `Claimed ${counted(rows.length, "proposal")}: ${length}.`);
}

/** Remove a block, dismiss a proposal, or restore removed time. @param {CalendarBlock} block */
function remove({ kind, row, starts, ends }) {
  editor = undefined;
  if (kind === "proposal") change(() => ({ type: "dismiss", row }), "It will not be proposed again.");
  else
    change(() => ({ type: "remove", row }), kind === "removed" ? "Restored." : `Removed ${starts}–${ends}.`);
}

/** @param {CalendarBlock} block @param {{start: number, end: number}} stretch */
function move(block, stretch) {
  const request = () => ({ type: "amend", row: block.row, ...stretch });
  if (editor?.subject === block.row && editor.form?.isChanged) editor.submit?.(stretch);
  else leaveForm(() => change(request, "Moved.", { keeps: stretch, moved: block.row }));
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
  if (!editor?.form?.isChanged || (await saveForm())) next();
}

/** Save what was typed in the form, if anything was, and resolve to whether all is saved. */
async function saveForm() {
  return !editor?.form?.isChanged || Boolean(await editor.submit?.());
}

/** @param {CalendarBlock | undefined} block */
function choose(block) {
  startAfresh(block);
  const day = state.placed?.day.date;
  if (day && day !== place.day) showDay(day, true);
  drawChoice();
  board.focusChosen();
}

/** Close the details, and drop what was typed there. */
function dismiss() {
  startAfresh(undefined);
  drawChoice();
  board.focusChosen();
}

function editChosen() {
  editor?.form?.words.select();
  board.focusDetails(editor?.form?.words);
}

/** @param {string} day @param {boolean} [keepsChoice] */
function showDay(day, keepsChoice = false) {
  note({ day });
  board.showDay(day);
  if (keepsChoice) return;
  startAfresh(undefined);
  drawChoice();
  board.scrollToWork(state, { onlyIfNarrow: true });
}

/** @param {{start: number, end: number}} stretch */
function add(stretch) {
  clearMessages();
  startAfresh(undefined);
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
  const day = dayOf(state.week, column);
  if (placed) {
    const claims = /** @type {Element} */ (target).matches(".claim");
    // Saving a proposal's form claims it.
    if (claims && editor?.subject === placed.block.row) editor.submit?.();
    else if (!claims || detail < 2) leaveForm(() => (claims ? claim(placed.block) : choose(placed.block)));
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
