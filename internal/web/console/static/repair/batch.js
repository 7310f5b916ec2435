// One action on the instances that some filters select. They are listed first and then named to the server, so it
// touches no instance that the user was not told of.

import { jsonContent } from "../forms/variables.js";
import { call, get, path } from "../lib/api.js";
import { explain } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { count, numeral } from "../lib/format.js";
import { facts } from "../lib/widgets.js";
import { progress, summary } from "./outcomes.js";

// This is the most instances that the server lists or takes in one request.
const PART = 1000;

/** Says which instances an action is for. */
export const scopeOf = ({ labels }) => (Object.keys(labels).length > 0
  ? facts(labels)
  : h("p.warning", "No filter is set, so this is for the instances of all processes."));

export class Batch {
  #address;
  #query;
  #plan;
  #done;
  // This has, by its id, the revision of each instance as it was listed, or that of its move as it was checked.
  #revisions = new Map();

  /** `done` is what becomes of each instance, such as "suspended". */
  constructor({ verb, query, plan, done }) {
    this.#address = path`v1/bulk/${verb}`;
    this.#query = query;
    this.#plan = plan;
    this.#done = done;
  }

  get nothingToDo() {
    return h("p", `No instance matches and needs to be ${this.#done}.`);
  }

  /** Returns the ids of all instances that match and need the action. */
  async list({ show, signal }) {
    const ids = [];
    let cursor;
    do {
      const { items, next } = await get(this.#address, { ...this.#query, cursor, limit: PART });
      ids.push(...items.map(({ id }) => id));
      for (const { id, revision } of items) this.#revisions.set(id, revision);
      cursor = next;
      show(h("p.muted", `${count(ids.length, "instance")} found so far…`));
    } while (cursor && !signal.aborted);
    return ids;
  }

  async #post(instances, dryRun) {
    const revisions = dryRun ? undefined : Object.fromEntries(instances.map((id) => [id, this.#revisions.get(id)]));
    const result = await call("POST", this.#address, { query: { ...this.#query, dryRun }, ...jsonContent({ instances, plan: this.#plan, revisions }) });
    for (const [id, revision] of Object.entries(result.revisions ?? {})) this.#revisions.set(id, revision);
    return result.items;
  }

  /** Returns the outcomes of a dry run. */
  async check(ids, { show, signal }) {
    const outcomes = [];
    for (let from = 0; from < ids.length && !signal.aborted; from += PART) {
      show(progress(from, ids.length, "checked"));
      outcomes.push(...await this.#post(ids.slice(from, from + PART), true));
    }
    return outcomes;
  }

  /** Carries out the action, and sums it up together with the outcomes of the instances that a dry run has left out. */
  async run(ids, { show, signal }, leftOut = []) {
    const outcomes = [];
    const stopped = () => `Stopped with ${numeral(outcomes.length)} of ${count(ids.length, "instance")} handled.`;
    try {
      for (let from = 0; from < ids.length; from += PART) {
        if (signal.aborted) return { notice: stopped() };
        show([progress(from, ids.length, "handled"), h("p.muted", "If you close this dialog, the part that is under way is the last.")]);
        outcomes.push(...await this.#post(ids.slice(from, from + PART), false));
      }
    } catch (problem) {
      const advice = `${stopped()} Some of the next part may have changed too. Repeat the action to go on with those that are left.`;
      return { content: [explain(problem), h("p", advice), summary(outcomes, this.#done)], notice: signal.aborted && advice };
    }
    const done = outcomes.filter(({ status }) => status === "done").length;
    return {
      content: summary([...outcomes, ...leftOut], this.#done),
      notice: signal.aborted && `${numeral(done)} of ${count(ids.length, "instance")} ${this.#done}.`,
    };
  }
}
