/** Converts between times and places on the axis. A position counts quarters of an hour from its top. */

/** @import { CalendarDay, Week } from "../types.js" */

const QUARTER = 900;
export const STEP = 300; // what a drag or a key moves by

/**
 * Return where a time lies. An end at the seam of two quarters belongs to the earlier one.
 * @param {CalendarDay} day
 * @param {number} at
 * @param {boolean} [isEnd]
 */
export function positionOf(day, at, isEnd = false) {
  const index = day.quarters.findLastIndex((start) => start !== null && (isEnd ? start < at : start <= at));
  return index < 0 ? 0 : index + (at - (day.quarters[index] ?? at)) / QUARTER;
}

/** Return the time at a position. In an hour that the day lacks, it is that hour's end. @param {CalendarDay} day @param {number} position */
export function timeAt(day, position) {
  const index = Math.max(0, Math.floor(position));
  const start = day.quarters[index];
  if (typeof start === "number") return start + Math.max(0, position - index) * QUARTER;
  return day.quarters.slice(index).find((later) => later !== null) ?? day.end;
}

/** Return what the clock shows at a time. @param {Week} week @param {CalendarDay} day @param {number} at */
export function clockAt(week, day, at) {
  const index = Math.floor(positionOf(day, at));
  const [hour, minute] = (week.axis[index] ?? week.axis[0] ?? "").split(":");
  const past = index < week.axis.length ? Math.floor((at - (day.quarters[index] ?? at)) / 60) : 0;
  return `${hour}:${String(Number(minute) + past).padStart(2, "0")}`;
}

/** Return the style that puts an element over a stretch. @param {CalendarDay} day @param {{start: number, end: number}} stretch */
export function extentOf(day, { start, end }) {
  return { "--from": positionOf(day, start), "--to": positionOf(day, end, true) };
}

/**
 * Return the earliest start of a block from which `room` quarters show nearly as much as from any.
 * @param {CalendarDay[]} days
 * @param {number} room
 */
export function busiestFrom(days, room) {
  const extents = days.flatMap((day) =>
    day.blocks.map(({ start, end }) => ({ from: positionOf(day, start), to: positionOf(day, end, true) })),
  );
  const tops = [...new Set(extents.map(({ from }) => Math.floor(from)))].sort((one, other) => one - other);
  const shown = tops.map((top) =>
    extents.reduce(
      (sum, { from, to }) => sum + Math.max(0, Math.min(to, top + room) - Math.max(from, top)),
      0,
    ),
  );
  return tops[shown.findIndex((quarters) => quarters >= 0.9 * Math.max(...shown))];
}
