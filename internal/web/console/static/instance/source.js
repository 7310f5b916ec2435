// Reads an instance for its page. While the instance is unchanged, a poll is one request, which the server answers with 304.

import { get, request, withQuery } from "../lib/api.js";
import { parse } from "../lib/json.js";

const NOT_MODIFIED = 304;

/** An instance as it was at one poll, with the lists that have been read since. */
class Reading {
  #address;
  #lists = new Map();

  constructor(address, instance, tag) {
    this.#address = address;
    this.instance = instance;
    this.tag = tag;
  }

  /** Returns a page of the instance's history, lanes or waits. The server is asked for each page only once. */
  async list(name, query) {
    const address = withQuery(`${this.#address}/${name}`, query);
    if (!this.#lists.has(address)) this.#lists.set(address, await get(address));
    return this.#lists.get(address);
  }
}

export class Source {
  #address;
  #latest;

  constructor(address) {
    this.#address = address;
  }

  async read() {
    const known = this.#latest;
    const headers = known?.tag ? { "If-None-Match": known.tag } : {};
    try {
      // The page takes the live handler instances from the lanes that it shows.
      const response = await request("GET", this.#address, { query: { brief: true, limit: 1 }, headers });
      this.#latest = new Reading(this.#address, parse(await response.text()), response.headers.get("ETag"));
      return this.#latest;
    } catch (problem) {
      if (problem.status === NOT_MODIFIED) return known;
      throw problem;
    }
  }
}
