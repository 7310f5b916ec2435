// The timeline: a lane for the main line and for each handler instance, branch or token, a page of them at a time.

import { h } from "../lib/dom.js";
import { clip, count, duration, stamp } from "../lib/format.js";
import { isScalar, scalarText } from "../lib/json.js";
import { redraw, refresh } from "../lib/live.js";
import { Pager } from "../lib/paging.js";
import { goTo, place } from "../lib/place.js";
import { badge, button, empty, panel } from "../lib/widgets.js";
import { LaneFilter, NO_FILTER } from "./lane_filter.js";
import { activityLink } from "./links.js";

/**
 * Places times from 0 to 100. Steps are milliseconds apart and waits take days, so a gap's width is
 * the logarithm of its length, and the long ones are labelled.
 */
function axis(times) {
  const sorted = [...new Set(times)].sort((a, b) => a - b);
  const offsets = [0];
  for (let i = 1; i < sorted.length; i++) offsets.push(offsets[i - 1] + 1 + Math.log10(sorted[i] - sorted[i - 1]));
  const places = new Map(sorted.map((time, i) => [time, (100 * offsets[i]) / (offsets.at(-1) || 1)]));
  const gaps = sorted.slice(1).map((to, i) => ({ from: sorted[i], to }));
  const span = (from, to) => ({ left: `${places.get(from)}%`, width: `${places.get(to) - places.get(from)}%` });
  return { span, labelled: gaps.filter(({ from, to }) => places.get(to) - places.get(from) > 9) };
}

function laneState(lane, instance, live) {
  if (lane.ended) return lane.outcome || "finished";
  if (lane.incident) return "incident";
  if (instance.state === "suspended") return "suspended";
  if (live?.waits?.some((wait) => wait.for === "operator")) return "incident";
  return live?.waits?.length ? "waiting" : "running";
}

/** The first few simple values of a live lane, which tell it from the others. */
const glimpse = ({ variables }) => variables.filter(({ value }) => value !== null && isScalar(value)).slice(0, 3)
  .map(({ name, value }) => `${name} ${clip(scalarText(value), 24)}`).join(" · ");

/** What tells a handler instance or branch from the others. Its key outlasts its variables. */
function distinction(lane) {
  if (lane.handler === 0) return "";
  return lane.key ?? (lane.live ? glimpse(lane.live) : "");
}

const PAGE_PARAMETER = "lanes";

export class Timeline {
  pager = new Pager(12, PAGE_PARAMETER);
  #filter = new LaneFilter(PAGE_PARAMETER);
  #lanes = [];

  load(reading) {
    return reading.list("lanes", { ...this.#filter.query, ...this.pager.query });
  }

  /** Of the lanes on the page, the one that the user chose, else one with an incident, else the first that lives. */
  selected(instance, { items }) {
    const chosen = items.find((lane) => String(lane.handler) === place().lane);
    return chosen ?? items.find((lane) => lane.incident) ?? items.find((lane) => lane.live);
  }

  /** Selects a lane. If it is not on the page, the filter goes and the page begins with it. */
  async reveal(handler) {
    const lane = String(handler);
    if (this.#lanes.some((shown) => shown.handler === handler)) {
      goTo({ lane });
      redraw();
    } else {
      goTo({ lane, ...NO_FILTER, [PAGE_PARAMETER]: handler > 1 && String(handler - 1) });
      await refresh();
    }
    document.querySelector('.lane [aria-pressed="true"]')?.focus();
  }

  panel(context, lanes) {
    const { instance, words } = context;
    this.#lanes = lanes.items;
    const now = instance.ended ? Date.parse(instance.ended) : Date.now();
    const extent = (lane) => [Date.parse(lane.started), lane.ended ? Date.parse(lane.ended) : Math.max(now, Date.parse(lane.started))];
    const { span, labelled } = axis(lanes.items.flatMap((lane) => [...extent(lane), ...lane.events.map((event) => Date.parse(event.time))]));
    const selected = this.selected(instance, lanes);

    const row = (lane) => {
      const live = lane.handler ? lane.live : instance;
      const state = laneState(lane, instance, live);
      // Of the events of one moment the last is on top, so only it is drawn.
      const moments = Map.groupBy(lane.events, (event) => Date.parse(event.time));
      return h("li.lane", { key: lane.handler, "data-state": state },
        button([h("span", lane.handler ? `#${lane.handler} ${lane.name}` : words.main), h("small", { title: lane.key }, distinction(lane))],
          () => this.reveal(lane.handler), { "aria-pressed": String(lane === selected) }),
        h("div.track", { "aria-hidden": "true" },
          h("div.span", { style: span(...extent(lane)) }),
          [...moments].map(([time, events]) => h("div.moment", {
            "data-kind": events.at(-1).kind,
            style: { left: span(time, time).left },
            title: [stamp(time), ...events.map((event) => `${event.kind} ${event.activity}`)].join("\n"),
          }))),
        badge(state));
    };

    const tools = [
      instance.handlerCount > 0 && h("span.muted", count(instance.handlerCount, words.live)),
      this.pager.needed(lanes.next) && this.pager.jumpForm(words.Lane, (number) => this.reveal(number)),
      this.pager.buttons(lanes.next),
    ];
    const filter = (this.#filter.isSet || this.pager.needed(lanes.next)) && this.#filter.form(words);
    const nothing = this.#filter.isSet ? `No ${words.lane} on this page matches.` : `There are no ${words.lane}s from this number on.`;
    return panel("Timeline", { tools }, filter, lanes.items.length === 0 ? empty(nothing) : [
      h("div.lane.axis", h("span"),
        h("div.track", labelled.map(({ from, to }) => h("div.gap", { style: span(from, to) }, h("span", duration(to - from))))),
        h("span", instance.ended ? "end" : "now")),
      h("ul", lanes.items.map(row)),
      selected && h("details.recent", h("summary", `Latest events of ${selected.handler ? `#${selected.handler}` : `the ${words.main.toLowerCase()}`}`),
        h("ol", selected.events.map((event) => h("li", { key: event.number, value: event.number },
          h("span.muted", stamp(event.time)), ` ${event.kind} `, activityLink(context, event), " ", clip(event.detail ?? "", 300))))),
    ]);
  }
}
