// An instance's history, oldest first.

import { get } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { clip, exactly } from "../lib/format.js";
import { Pager } from "../lib/paging.js";
import { badge, empty, panel, table } from "../lib/widgets.js";
import { activityLink, laneLink } from "./links.js";

export class History {
  #pager = new Pager(25, "events");

  constructor(instanceAddress) {
    this.address = `${instanceAddress}/history`;
  }

  load() {
    return get(this.address, this.#pager.query);
  }

  /** The API only pages forwards, so the last event's number is found by doubling and then halving. */
  async lastNumber() {
    const hasAfter = async (cursor) => (await get(this.address, { cursor, limit: 1 })).items.length > 0;
    let [low, high] = [0, this.#pager.limit];
    while (await hasAfter(high)) [low, high] = [high, high * 2];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (await hasAfter(middle)) low = middle;
      else high = middle;
    }
    return high;
  }

  async #latest() {
    await this.#pager.jump((await this.lastNumber()) - this.#pager.limit + 1);
  }

  panel(context, { items, next }) {
    const tools = this.#pager.needed(next) && [this.#pager.jumpForm("Event"), this.#pager.buttons(next), action("Latest", () => this.#latest())];
    return panel("History", { class: "history", tools }, items.length === 0 ? empty("There are no events from this number on.") : table(items, (e) => e.number, {
      Event: (e) => e.number,
      Time: (e) => exactly(e.time),
      [context.words.Lane]: (e) => laneLink(context, e.handler),
      Kind: (e) => badge(e.kind),
      Activity: (e) => e.activity && activityLink(context, e),
      Detail: (e) => [clip(e.detail ?? "", 1000), e.via && h("span.muted", ` (by ${e.via} for ${e.user})`)],
    }));
  }
}
