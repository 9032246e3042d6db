/** Works the calendar by keyboard. */

import { STEP } from "./geometry.js";

/** @import { CalendarBlock, CalendarDay, Week } from "../types.js" */
/** @typedef {{day: CalendarDay, block: CalendarBlock}} Placed */

/**
 * @typedef {object} Commands
 * @property {(placed: Placed) => void} choose
 * @property {() => void} edit
 * @property {() => void} claim
 * @property {() => void} remove
 * @property {(edge: "start" | "end", seconds: number) => void} nudge
 * @property {() => void} add
 * @property {() => void} undo
 * @property {() => void} escape
 * @property {(days: number) => void} turn
 */

/**
 * Carry out what a key asks for. `focused` is the block that has the focus, if one has.
 * @param {KeyboardEvent} event
 * @param {Week} week
 * @param {Placed | undefined} focused
 * @param {Commands} commands
 */
export function onKey(event, week, focused, commands) {
  const isTyping = /** @type {Element} */ (event.target).matches(
    "input:not([type=checkbox]), textarea, select",
  );
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  /** @type {Record<string, (() => void) | undefined>} */
  let bound = { Escape: commands.escape };
  // AltGr, which some keyboards need for brackets, can come as Ctrl and Alt.
  if ((event.ctrlKey && !event.altKey) || event.metaKey) {
    bound = isTyping || event.shiftKey ? {} : { z: commands.undo };
  } else if (!isTyping) {
    bound = { ...bound, n: commands.add, "[": () => commands.turn(-7), "]": () => commands.turn(7) };
    if (focused) bound = { ...bound, ...blockKeys(event, week, focused, commands) };
  }
  const command = bound[key];
  if (command) event.preventDefault();
  command?.();
}

/** @param {KeyboardEvent} event @param {Week} week @param {Placed} focused @param {Commands} commands */
function blockKeys({ shiftKey, altKey }, week, focused, commands) {
  if (shiftKey || altKey) {
    const edge = altKey ? "start" : "end";
    return { ArrowUp: () => commands.nudge(edge, -STEP), ArrowDown: () => commands.nudge(edge, STEP) };
  }
  /** @param {Placed | undefined} next */
  const choose = (next) => next && commands.choose(next);
  return {
    ArrowUp: () => choose(inOrder(week, focused, -1)),
    ArrowDown: () => choose(inOrder(week, focused, 1)),
    ArrowLeft: () => choose(onAnotherDay(week, focused, -1)),
    ArrowRight: () => choose(onAnotherDay(week, focused, 1)),
    Enter: commands.edit,
    c: commands.claim,
    Delete: commands.remove,
    Backspace: commands.remove,
  };
}

/** Return the block before or after one, on its day or the next that has any. @param {Week} week @param {Placed} from @param {number} step */
function inOrder(week, from, step) {
  const all = week.days.flatMap((day) => day.blocks.map((block) => ({ day, block })));
  return all[all.findIndex(({ block }) => block === from.block) + step];
}

/** Return the block nearest to the same time of day, on the next day that has any. @param {Week} week @param {Placed} from @param {number} step */
function onAnotherDay(week, from, step) {
  const days = week.days.filter(({ blocks }) => blocks.length);
  const day = days[days.indexOf(from.day) + step];
  if (!day) return undefined;
  /** @param {CalendarBlock} block */
  const distance = (block) => Math.abs(block.start - day.start - (from.block.start - from.day.start));
  return {
    day,
    block: day.blocks.reduce((best, block) => (distance(block) < distance(best) ? block : best)),
  };
}
