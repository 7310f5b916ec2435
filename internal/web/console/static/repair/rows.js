// One action on some incidents, messages or tasks. The API has a request for each, and none for many.

import { call } from "../lib/api.js";
import { may } from "../lib/session.js";
import { Batch } from "./batch.js";
import { progress } from "./outcomes.js";

// Most checks need no request, and take less time than drawing their progress would.
const ROWS_PER_PROGRESS = 50;
const GONE = "It is no longer there. Somebody has dealt with it, or its instance has ended, perhaps through an earlier row.";

function send(row, action, address, query) {
  const { method = "POST", verb } = action;
  const item = `${address}/${encodeURIComponent(row.id)}`;
  return call(method, method === "DELETE" ? item : `${item}/${verb}`, { query, revision: row.revision });
}

/** Turns a problem into the result for one row. One that would hit all rows alike is thrown again. */
function failure(problem) {
  const wouldFailForAll = problem.status === 0 || problem.status === 401;
  if (wouldFailForAll) throw problem;
  return { status: "failed", reason: problem.status === 404 ? GONE : problem.message };
}

export class RowBatch extends Batch {
  // One request at a time keeps messages in their order.
  partSize = 1;
  #action;
  #address;
  #query;
  #finished;

  /**
   * `address` is that of the list, and `query` has the action's own parameters. `finished` is a set that collects the ids
   * of the rows that are done, so that a second attempt leaves them out.
   */
  constructor({ action, address, query, finished, ...batch }) {
    super(batch);
    this.#action = action;
    this.#address = address;
    this.#query = query;
    this.#finished = finished;
  }

  async check(ids, { show, signal }) {
    const outcomes = [];
    for (const id of ids) {
      if (signal.aborted) break;
      if (outcomes.length % ROWS_PER_PROGRESS === 0) show(progress(outcomes.length, ids.length, "checked"));
      outcomes.push(this.outcome(id, await this.#checkRow(this.row(id))));
    }
    return outcomes;
  }

  async #checkRow(row) {
    if (this.#finished.has(row.id) || !may(row, this.#action.verb)) return { status: "unchanged" };
    try {
      return { status: "ready", warning: await this.#action.warning?.(row, this.#query) };
    } catch (problem) {
      return failure(problem);
    }
  }

  async post([id]) {
    try {
      const answer = await send(this.row(id), this.#action, this.#address, this.#query);
      this.#finished.add(id);
      const reason = this.#action.failure?.(answer);
      return [this.outcome(id, { status: reason ? "failed" : "done", reason })];
    } catch (problem) {
      return [this.outcome(id, failure(problem))];
    }
  }
}
