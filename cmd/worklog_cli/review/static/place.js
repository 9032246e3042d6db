/** Where on the page the user is. It is kept in the address, so that Back and reloading work. */

import { isDate } from "./dates.js";

/**
 * @typedef {object} Place
 * @property {"calendar" | "month" | "setup"} view
 * @property {string} day whose week the calendar shows
 * @property {string} first with `last`, the days of the month's view
 * @property {string} last
 * @property {string} [at] the time of a block to choose
 * @property {string} [subject] what to put the focus on
 */

/**
 * One of the three views. The others can be left at any time, but `settle` may first have to save what was typed.
 * @typedef {object} View
 * @property {(place: Place, isCurrent: () => boolean) => Promise<void>} show
 * @property {() => Promise<boolean>} [settle] resolves to whether the view may be left
 * @property {() => boolean} [isBusy] whether reloading would lose something
 */

/** @type {Place} */
export let place = { view: "calendar", day: "", first: "", last: "" };
export let today = "";
/** The view that the set-up leads back to. @type {Place["view"]} */
export let lastView = "calendar";

/** @param {import("./types.js").Start} start */
export function begin(start) {
  today = start.today;
  place = { view: start.view, day: start.day, first: start.first, last: start.last };
}

/** Return the address of a place that differs from this one as given. @param {Partial<Place>} change */
export function linkTo(change) {
  const { view, day, first, last } = place;
  const next = { view, day, first, last, ...change };
  // The calendar follows the month.
  if (change.first && (next.day < next.first || next.last < next.day)) next.day = next.first;
  const { view: name, ...query } = next;
  return `#${name}?${new URLSearchParams(query)}`;
}

/** @param {Partial<Place>} change */
export function go(change) {
  location.hash = linkTo(change);
}

/** Change the place without showing it anew. @param {Partial<Place>} change */
export function note(change) {
  history.replaceState(null, "", `/${linkTo(change)}`);
  readPlace();
}

/** Take the place from the address. What that lacks stays as it was. */
export function readPlace() {
  const [name, search] = location.hash.slice(1).split("?");
  const query = new URLSearchParams(search);
  /** @param {"day" | "first" | "last"} key */
  const date = (key) => {
    const given = query.get(key);
    return isDate(given) ? given : place[key];
  };
  place = {
    view: name === "calendar" || name === "month" || name === "setup" ? name : place.view,
    day: date("day"),
    first: date("first"),
    last: date("last"),
    at: query.get("at") ?? undefined,
    subject: query.get("subject") ?? undefined,
  };
  if (place.view !== "setup") lastView = place.view;
  return place;
}
