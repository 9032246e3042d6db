/** Points to counted time that is scrolled out of view, so that a night's work is not overlooked. */

import { element } from "../dom.js";

/** @param {HTMLElement} grid @param {{top: number, bottom: number}} view where it can be seen */
export function pointers(grid, view) {
  const gridLeft = grid.getBoundingClientRect().left;
  const columns = [...grid.querySelectorAll(".day")].filter((column) => column.clientWidth);
  /** @param {"earlier" | "later"} side */
  const to = (side) =>
    columns.map((column) => {
      const hidden = [...column.querySelectorAll(".block:not(.removed, .proposal)")].filter((block) => {
        const { top, bottom } = block.getBoundingClientRect();
        return side === "earlier" ? bottom <= view.top : view.bottom <= top;
      });
      const nearest = side === "earlier" ? hidden.at(-1) : hidden[0];
      if (!nearest) return null;
      const { left, width } = column.getBoundingClientRect();
      const onclick = () => nearest.scrollIntoView({ block: "center" });
      const text = `${side === "earlier" ? "↑" : "↓"} ${hidden.length} ${side}`;
      // The arrow keys reach those blocks anyway.
      return element(
        "span",
        { "aria-hidden": "true", "--middle": `${left + width / 2 - gridLeft}px`, onclick },
        text,
      );
    });
  return { above: to("earlier"), below: to("later") };
}
