// One action on some incidents, messages or tasks. The API has a request for each, and none for many.

import { call } from "../lib/api.js";
import { may } from "../lib/session.js";
import { Batch } from "./batch.js";

function send(row, action, address, query) {
  const { method = "POST", verb } = action;
  const item = `${address}/${encodeURIComponent(row.id)}`;
  return call(method, method === "DELETE" ? item : `${item}/${verb}`, { query, revision: row.revision });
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

  check(ids) {
    const isReady = (id) => !this.#finished.has(id) && may(this.row(id), this.#action.verb);
    return ids.map((id) => this.outcome(id, { status: isReady(id) ? "ready" : "unchanged" }));
  }

  async post([id]) {
    try {
      const answer = await send(this.row(id), this.#action, this.#address, this.#query);
      this.#finished.add(id);
      const reason = this.#action.failure?.(answer);
      return [this.outcome(id, { status: reason ? "failed" : "done", reason })];
    } catch (problem) {
      const wouldFailForAll = problem.status === 0 || problem.status === 401;
      if (wouldFailForAll) throw problem;
      return [this.outcome(id, { status: "failed", reason: problem.message })];
    }
  }
}
