/** The week that is shown, what is chosen in it, and the changes that are sent for it, one at a time. */

import { get, post, Refusal } from "../api.js";

/** @import { CalendarBlock, CalendarDay, Week } from "../types.js" */

/**
 * A chosen block is remembered by a time within it, as a change gives it another id.
 * @typedef {{at: number, kind?: CalendarBlock["kind"]}} Chosen
 * @typedef {{start: number, end: number}} Draft a stretch that is not yet entered
 */

export class CalendarState {
  /** @type {Chosen | undefined} */
  chosen;
  /** @type {Draft | undefined} */
  draft;
  /** Where the last chosen block or draft began. @type {number | undefined} */
  lastAt;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #reloads = 0;

  /** @param {Week} week */
  constructor(week) {
    this.week = week;
  }

  /** @param {number} at */
  dayAt(at) {
    return this.week.days.find(({ start, end }) => start <= at && at < end);
  }

  /** The chosen block. @returns {{day: CalendarDay, block: CalendarBlock} | undefined} */
  get placed() {
    const chosen = this.chosen;
    const day = chosen && this.dayAt(chosen.at);
    if (!chosen || !day) return undefined;
    const there = day.blocks.filter(({ start, end }) => start <= chosen.at && chosen.at < end);
    const block =
      there.find(({ kind }) => kind === chosen.kind) ??
      there.find(({ kind }) => kind !== "proposal") ??
      there[0];
    return block && { day, block };
  }

  /** Return the block that counts for most of a stretch. @param {{start: number, end: number}} stretch */
  countedIn({ start, end }) {
    /** @param {CalendarBlock} block */
    const overlap = (block) => Math.min(end, block.end) - Math.max(start, block.start);
    const blocks = this.dayAt(start)?.blocks ?? [];
    const counted = blocks.filter(
      (block) => block.project && block.kind !== "proposal" && overlap(block) > 0,
    );
    return counted.sort((one, other) => overlap(other) - overlap(one))[0];
  }

  /** @param {CalendarBlock | undefined} block */
  choose(block) {
    this.lastAt = block?.start ?? this.draft?.start ?? this.chosen?.at ?? this.lastAt;
    this.draft = undefined;
    this.chosen = block && { at: block.start, kind: block.kind };
  }

  /** The ids of the week's rows that are entered in the manual file. */
  get entries() {
    return this.week.days.flatMap(({ blocks }) =>
      blocks.filter(({ kind }) => kind === "entered").map(({ row }) => row),
    );
  }

  /** Wait until all changes have been answered. */
  get settled() {
    return this.#queue;
  }

  /**
   * Send a correction once the earlier ones are answered, and resolve to whether there was one to send.
   * @param {() => object | undefined} request is asked only then, so it can build on their result
   */
  correct(request) {
    return this.#send("correct", () => {
      const asked = request();
      return asked && { day: this.week.days[0]?.date, request: asked };
    });
  }

  undo() {
    return this.#send("undo", () => (this.week.can_undo ? {} : undefined));
  }

  /** Take a new week, but keep each day that is as it was, so that it need not be drawn again. @param {Week} week */
  #take(week) {
    const old = this.week.days;
    const days = week.days.map(
      (day, index) => (JSON.stringify(day) === JSON.stringify(old[index]) && old[index]) || day,
    );
    this.week = { ...week, days };
  }

  /** @param {string} name @param {() => object | undefined} body */
  #send(name, body) {
    const reloads = this.#reloads;
    const sent = this.#queue.then(async () => {
      // What waited behind a refused change was based on the same old view.
      const asked = reloads === this.#reloads && body();
      if (!asked) return false;
      try {
        this.#take(await post(name, { revision: this.week.revision, ...asked }));
      } catch (error) {
        if (error instanceof Refusal && error.isStale) {
          this.#reloads++;
          this.week = await get("week", { day: this.week.days[0]?.date ?? "" });
        }
        throw error;
      }
      return true;
    });
    this.#queue = sent.catch(() => undefined);
    return sent;
  }
}
