/** Steps through the calendar. A date is text such as "2026-09-29". */

/** @param {string} date @param {number} days */
export function plusDays(date, days) {
  const moment = new Date(date);
  moment.setUTCDate(moment.getUTCDate() + days);
  return moment.toISOString().slice(0, "YYYY-MM-DD".length);
}

/** Return the first and last day of a date's month. @param {string} date */
export function monthOf(date) {
  const first = `${date.slice(0, "YYYY-MM".length)}-01`;
  const following = `${plusDays(first, 31).slice(0, "YYYY-MM".length)}-01`;
  return { first, last: plusDays(following, -1) };
}

/** @param {string | null} text @returns {text is string} */
export function isDate(text) {
  return /^\d{4}-\d\d-\d\d$/.test(text ?? "") && !Number.isNaN(Date.parse(text ?? ""));
}
