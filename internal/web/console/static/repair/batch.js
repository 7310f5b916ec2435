// One action on some instances: those that the user has selected, or those that some filters select. They are listed
// first and then named to the server, so it touches no instance that the user was not told of.

import { jsonContent } from "../forms/variables.js";
import { call, get, path } from "../lib/api.js";
import { explain } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { count, numeral } from "../lib/format.js";
import { instanceName } from "../lib/names.js";
import { facts } from "../lib/widgets.js";
import { progress, summary } from "./outcomes.js";

// This is the most instances that the server lists or takes in one request.
const PART = 1000;

/** Says which filters an action keeps to, and warns if its rows are of more than one process. */
export function scopeOf({ labels, rows = [] }) {
  const processes = new Set(rows.map(({ process }) => process));
  return [
    Object.keys(labels).length > 0 && facts(labels),
    processes.size > 1 && h("p.warning", `The selection has rows of ${processes.size} processes: ${[...processes].join(", ")}.`),
  ];
}

export class Batch {
  partSize = PART;
  #address;
  #query;
  #plan;
  #done;
  #noun;
  #nameOf;
  #rows;
  #isForGivenRows;
  // This has, by the id of its instance, the revision of each move as it was checked.
  #checkedRevisions = new Map();

  /** `done` is what becomes of each instance, such as "suspended". With `rows`, the action is for those alone. */
  constructor({ verb, query, plan, done, rows, noun = "instance", nameOf = instanceName }) {
    this.#address = path`v1/bulk/${verb}`;
    this.#query = query;
    this.#plan = plan;
    this.#done = done;
    this.#noun = noun;
    this.#nameOf = nameOf;
    this.#rows = new Map(rows?.map((row) => [row.id, row]));
    this.#isForGivenRows = Boolean(rows);
  }

  row(id) {
    return this.#rows.get(id);
  }

  /** Adds to what has become of a row the words and the link by which the user knows it. */
  outcome(id, result) {
    const row = this.row(id);
    return { instance: row.instance, ...result, id, name: this.#nameOf(row) };
  }

  get nothingToDo() {
    return h("p", `No instance matches and needs to be ${this.#done}.`);
  }

  /** Returns the ids of the given rows, or else of all instances that match and need the action. */
  async list({ show, signal }) {
    if (this.#isForGivenRows) return [...this.#rows.keys()];
    const ids = [];
    let cursor;
    do {
      const { items, next } = await get(this.#address, { ...this.#query, cursor, limit: PART });
      ids.push(...items.map(({ id }) => id));
      for (const row of items) this.#rows.set(row.id, row);
      cursor = next;
      show(h("p.muted", `${count(ids.length, "instance")} found so far…`));
    } while (cursor && !signal.aborted);
    return ids;
  }

  /** Returns the revision on which the user has decided. */
  #revisionOf(id) {
    return this.#checkedRevisions.get(id) ?? this.row(id).revision;
  }

  async post(instances, dryRun) {
    const revisions = dryRun ? undefined : Object.fromEntries(instances.map((id) => [id, this.#revisionOf(id)]));
    const content = jsonContent({ instances, plan: this.#plan, revisions });
    const answer = await call("POST", this.#address, { query: { ...this.#query, dryRun }, ...content });
    for (const [id, revision] of Object.entries(answer.revisions ?? {})) this.#checkedRevisions.set(id, revision);
    return answer.items.map((result) => this.outcome(result.instance, result));
  }

  /** Returns the outcomes of a dry run. */
  async check(ids, { show, signal }) {
    const outcomes = [];
    for (let from = 0; from < ids.length && !signal.aborted; from += PART) {
      show(progress(from, ids.length, "checked"));
      outcomes.push(...await this.post(ids.slice(from, from + PART), true));
    }
    return outcomes;
  }

  /** Carries out the action, and sums it up together with the outcomes of the instances that a dry run has left out. */
  async run(ids, { show, signal }, leftOut = []) {
    const outcomes = [];
    const stopped = () => `Stopped with ${numeral(outcomes.length)} of ${count(ids.length, this.#noun)} handled.`;
    try {
      for (let from = 0; from < ids.length; from += this.partSize) {
        if (signal.aborted) return { notice: stopped() };
        show([progress(from, ids.length, "handled"), h("p.muted", "If you close this dialog, the part that is under way is the last.")]);
        outcomes.push(...await this.post(ids.slice(from, from + this.partSize), false));
      }
    } catch (problem) {
      const advice = `${stopped()} Some of the next part may have changed too. Repeat the action to go on with those that are left.`;
      return { content: [explain(problem), h("p", advice), summary(outcomes, this.#done, this.#noun)], notice: signal.aborted && advice };
    }
    const done = outcomes.filter(({ status }) => status === "done").length;
    return {
      content: summary([...outcomes, ...leftOut], this.#done, this.#noun),
      notice: signal.aborted && `${numeral(done)} of ${count(ids.length, this.#noun)} ${this.#done}.`,
    };
  }
}
