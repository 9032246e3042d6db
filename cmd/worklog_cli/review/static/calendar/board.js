/** The calendar's elements, which stay on the page while their contents are drawn anew, so that nothing scrolls. */

import { element, fill } from "../dom.js";
import { ghostOf } from "./drag.js";
import { busiestFrom, positionOf } from "./geometry.js";
import { dayColumn, dayHeads, drawn, hourLines } from "./grid.js";
import { pointers } from "./pointers.js";
import { totals } from "./summary.js";

/** @import { CalendarDay, Week } from "../types.js" */
/** @import { CalendarState } from "./state.js" */

const PIXELS_PER_QUARTER = [9, 13, 19, 28, 42, 64];
const MARGIN = 2; // quarters of an hour
const isNarrow = matchMedia("(max-width: 47.99rem)");

export class Board {
  #heads = element("div", { class: "day-heads" });
  grid = element("div", { class: "grid" });
  #earlier = element("div", { class: "out-of-view earlier" });
  #later = element("div", { class: "out-of-view later" });
  #scroller = element(
    "div",
    { class: "scroller", tabindex: -1 },
    element("div", { class: "top" }, this.#heads, this.#earlier),
    this.grid,
    this.#later,
  );
  #totals = element("section", { class: "totals", "aria-label": "Totals" });
  #details = element("section", { class: "details", "aria-label": "Details" });
  element = element("div", { class: "calendar" }, this.#scroller, this.#totals, this.#details);
  /** @type {WeakMap<CalendarDay, HTMLElement>} */
  #columns = new WeakMap();
  #zoom = 2;
  #chooseDay;

  /** @param {(date: string) => void} chooseDay */
  constructor(chooseDay) {
    this.#chooseDay = chooseDay;
    this.#scroller.addEventListener("scroll", () => this.#pointOutOfView());
    new ResizeObserver(() => this.#pointOutOfView()).observe(this.#scroller);
    this.grid.style.setProperty("--quarter", `${PIXELS_PER_QUARTER[this.#zoom]}px`);
  }

  /** @param {Week} week @param {string} shownDate */
  draw(week, shownDate) {
    this.grid.style.setProperty("--quarters", String(week.axis.length));
    fill(this.#heads, dayHeads(week, this.#chooseDay));
    const parts = [hourLines(week), ...week.days.map((day) => this.#columnOf(week, day))];
    for (const [index, part] of parts.entries()) {
      const old = this.grid.children[index];
      if (!old) this.grid.append(part);
      else if (old !== part) old.replaceWith(part);
    }
    fill(this.#totals, totals(week));
    this.showDay(shownDate);
  }

  /** @param {Week} week @param {CalendarDay} day */
  #columnOf(week, day) {
    const column = this.#columns.get(day) ?? dayColumn(week, day);
    this.#columns.set(day, column);
    return column;
  }

  #pointOutOfView() {
    const view = {
      top: this.#heads.getBoundingClientRect().bottom,
      bottom: this.#scroller.getBoundingClientRect().bottom,
    };
    const { above, below } = pointers(this.grid, view);
    fill(this.#earlier, above);
    fill(this.#later, below);
  }

  /** Make this the day that a narrow screen shows. @param {string} date */
  showDay(date) {
    for (const head of this.#heads.children) {
      head.setAttribute("aria-pressed", String(head.getAttribute("data-date") === date));
    }
    for (const column of this.grid.querySelectorAll(".day")) {
      column.classList.toggle("shown", column.getAttribute("data-date") === date);
    }
    requestAnimationFrame(() => this.#pointOutOfView());
  }

  /** @param {import("../dom.js").Child[]} parts @param {boolean} isOfABlock */
  showDetails(parts, isOfABlock) {
    fill(this.#details, parts).classList.toggle("of-block", isOfABlock);
    this.#details.scrollTop = 0;
  }

  /** Mark the chosen block or the draft, and leave one block that Tab stops at. @param {CalendarState} state */
  mark(state) {
    const { week, draft, placed } = state;
    const blocks = [...this.grid.querySelectorAll(".block")];
    const chosen = blocks.find((block) => drawn.get(block)?.block === placed?.block);
    const nearby = blocks.findLast((block) => (drawn.get(block)?.block.start ?? 0) <= (state.lastAt ?? 0));
    const stop =
      chosen ?? (nearby?.closest(".shown") ? nearby : this.grid.querySelector(".shown .block")) ?? blocks[0];
    const marked = blocks.filter((block) => block.matches('.chosen, :has([tabindex="0"])'));
    for (const block of [...marked, ...(stop ? [stop] : [])]) {
      block.classList.toggle("chosen", block === chosen);
      block.firstElementChild?.setAttribute("aria-current", String(block === chosen));
      block.firstElementChild?.setAttribute("tabindex", block === stop ? "0" : "-1");
    }
    this.grid.querySelector(".ghost")?.remove();
    const day = draft && state.dayAt(draft.start);
    if (draft && day)
      this.grid.querySelector(`.day[data-date="${day.date}"]`)?.append(ghostOf(week, day, draft));
  }

  /** @param {string[]} rows */
  highlight(rows) {
    for (const block of this.grid.querySelectorAll(".proposal")) {
      block.classList.toggle("highlighted", rows.includes(block.getAttribute("data-row") ?? ""));
    }
  }

  /** Put the focus on the chosen block, or else on the one that Tab stops at. */
  focusChosen() {
    const face = this.grid.querySelector('.face[tabindex="0"]');
    (face instanceof HTMLElement && face.checkVisibility() ? face : this.#scroller).focus({
      preventScroll: true,
    });
    this.grid.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  /** Put the focus on a control of the details, or else on their heading. @param {HTMLElement} [control] */
  focusDetails(control) {
    this.grid.querySelector(".ghost, .chosen")?.scrollIntoView({ block: "nearest" });
    (control ?? this.#details.querySelector("h2"))?.focus();
  }

  /** Scroll to the chosen block, or else so that as much work shows as can. @param {CalendarState} state */
  scrollToWork({ week, placed }, { onlyIfNarrow = false } = {}) {
    if (onlyIfNarrow && !isNarrow.matches) return;
    const shown = this.grid.querySelector(".shown")?.getAttribute("data-date");
    const days = isNarrow.matches ? week.days.filter(({ date }) => date === shown) : week.days;
    const quarter = PIXELS_PER_QUARTER[this.#zoom] ?? 1;
    const room = (this.#scroller.clientHeight - this.#heads.offsetHeight) / quarter - MARGIN;
    const first = placed ? positionOf(placed.day, placed.block.start) - MARGIN : busiestFrom(days, room);
    this.#scroller.scrollTop = ((first ?? week.axis.indexOf("08:30")) - MARGIN) * quarter;
  }

  /** Zoom by steps, keeping the middle of the view in place. @param {number} steps */
  zoom(steps) {
    const [before, after] = [PIXELS_PER_QUARTER[this.#zoom], PIXELS_PER_QUARTER[this.#zoom + steps]];
    if (!before || !after) return;
    const half = (this.#scroller.clientHeight - this.#heads.offsetHeight) / 2;
    const middle = (this.#scroller.scrollTop + half) / before;
    this.#zoom += steps;
    this.grid.style.setProperty("--quarter", `${after}px`);
    this.#scroller.scrollTop = middle * after - half;
  }
}
