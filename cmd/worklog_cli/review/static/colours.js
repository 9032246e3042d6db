/** Gives each project a colour, which it keeps for as long as the page is open. */

const COLOURS = 10;
/** @type {Map<string, number>} */
const numbers = new Map();

/** Return the class that sets `--colour` for a project. @param {string} id */
export function colourOf(id) {
  if (!id) return "colour-none";
  if (!numbers.has(id)) numbers.set(id, numbers.size % COLOURS);
  return `colour-${numbers.get(id)}`;
}
