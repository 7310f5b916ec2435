// An instance's history, oldest first.

import { action } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { clip, exactly } from "../lib/format.js";
import { refresh } from "../lib/live.js";
import { Pager } from "../lib/paging.js";
import { badge, empty, instanceLink, panel, table } from "../lib/widgets.js";
import { activityLink, laneLink, subflowLink } from "./links.js";

function eventDetail(event) {
  const namesParent = event.kind === "started" && event.instance;
  return [
    clip(event.detail ?? "", 1000),
    namesParent ? ["by instance ", instanceLink(event.instance)] : subflowLink(event),
    event.via && h("span.muted", ` (by ${event.via} for ${event.user})`),
    event.note && h("p.muted", event.note),
  ];
}

export class History {
  #pager = new Pager(25, "events");
  #lastEvent = 0;

  constructor(instanceAddress) {
    this.address = `${instanceAddress}/history`;
  }

  load(reading) {
    this.#lastEvent = reading.instance.lastEvent;
    return reading.list("history", this.#pager.query);
  }

  /** The number of the latest event at the last poll. */
  lastNumber() {
    return this.#lastEvent;
  }

  async #latest() {
    await refresh();
    await this.#pager.jump(this.#lastEvent - this.#pager.limit + 1);
  }

  panel(context, { items, next }) {
    const tools = this.#pager.needed(next) && [this.#pager.jumpForm("Event"), this.#pager.buttons(next), action("Latest", () => this.#latest())];
    return panel("History", { class: "history", tools }, items.length === 0 ? empty("There are no events from this number on.") : table(items, (e) => e.number, {
      Event: (e) => e.number,
      Time: (e) => exactly(e.time),
      [context.words.Lane]: (e) => laneLink(context, e.handler),
      Kind: (e) => badge(e.kind),
      Activity: (e) => e.activity && activityLink(context, e),
      Detail: eventDetail,
    }));
  }
}
