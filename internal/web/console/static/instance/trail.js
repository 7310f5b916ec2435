// The nodes and transitions that an instance has passed, according to its history.

import { get } from "../lib/api.js";

const PAGE = 1000;
// These name a node that the instance need not have reached.
const WITHOUT_VISIT = new Set(["skipped", "held", "dead-letter", "operator"]);
// In XPDL a token that joins is not entered, and one that ends need not be finished.
const XPDL_ARRIVALS = new Set(["entered", "waiting", "finished"]);

export class Trail {
  #diagram;
  #left = new Map(); // for each token, its event of leaving, until it arrives
  #departures = new Set(); // the nodes that a token has left, the latest last
  #arrived = new Set(); // the tokens that have been in a node
  /** The numbers of nodes. */
  visited = new Set();
  /** The diagram's transitions. */
  taken = new Set();

  constructor(diagram) {
    this.#diagram = diagram;
  }

  take(event) {
    if (!this.#diagram.covers(event)) {
      this.#left.clear();
      return;
    }
    const { kind, node, handler: token = 0 } = event;
    if (!WITHOUT_VISIT.has(kind)) this.visited.add(node);
    if (kind === "left") {
      this.#left.set(token, event);
      this.#departures.delete(node);
      this.#departures.add(node);
    } else if (this.#diagram.language === "xpdl") {
      if (XPDL_ARRIVALS.has(kind)) this.#arriveInXPDL(token, node);
    } else if (kind === "entered") {
      this.#arriveInJPDL(token, node);
    }
  }

  #arriveInJPDL(token, node) {
    const left = this.#left.get(token);
    if (left) this.taken.add(this.#diagram.transition(left.node, node, left.detail ?? ""));
    this.#left.delete(token);
  }

  #arriveInXPDL(token, node) {
    const transitions = this.#originsOf(token).map((origin) => this.#diagram.between(origin, node));
    this.taken.add(transitions.findLast(Boolean));
    this.#arrived.add(token);
    this.#left.delete(token);
  }

  /** A new token has left nothing itself. It comes from the latest node that another has left. */
  #originsOf(token) {
    if (this.#left.has(token)) return [this.#left.get(token).node];
    return this.#arrived.has(token) ? [] : [...this.#departures];
  }
}

/** Keeps the path of an instance on its diagram. It reads each event once, so a poll costs only the new ones. */
export class PathTaken {
  #diagram;
  #address;
  #version; // of the diagram that the trail is for
  #trail;
  #lastNumber;
  #reading; // the page that is on its way

  constructor(diagram, instanceAddress) {
    this.#diagram = diagram;
    this.#address = `${instanceAddress}/history`;
  }

  /**
   * Catches up with the event of a number. It waits for one page of events, and the rest of a long history is read while
   * the page is already in use.
   */
  async load(lastEvent) {
    const isUpToDate = this.#version === this.#diagram.version && this.#lastNumber >= lastEvent;
    if (isUpToDate || this.#reading) return;
    const hasMore = await this.#readPage();
    if (hasMore) this.#readRest();
  }

  async #readRest() {
    try {
      let hasMore = true;
      while (hasMore) hasMore = (await this.#readPage()) && this.#diagram.isShown;
    } catch {
      // The next poll goes on from the same event, and reports the problem if it lasts.
    }
  }

  /** Returns whether there are more events. */
  async #readPage() {
    if (this.#version !== this.#diagram.version) {
      this.#version = this.#diagram.version;
      this.#trail = new Trail(this.#diagram);
      this.#lastNumber = undefined;
    }
    this.#reading = get(this.#address, { cursor: this.#lastNumber, limit: PAGE });
    try {
      const { items, next } = await this.#reading;
      for (const event of items) this.#trail.take(event);
      this.#lastNumber = items.at(-1)?.number ?? this.#lastNumber;
      if (items.length > 0) this.#diagram.showPath(this.#trail);
      return Boolean(next);
    } finally {
      this.#reading = undefined;
    }
  }
}
