// The rows of a list that the user has chosen. It holds the rows themselves and never a filter, so a row that comes
// later is not in it.

import { action } from "./dialog.js";
import { h } from "./dom.js";
import { numeral } from "./format.js";
import { redraw } from "./live.js";
import { button } from "./widgets.js";

export class Selection {
  #rows = new Map();
  #nameOf;
  // This aborts the fetching of all rows that match. It is null unless that is under way.
  #fetching = null;

  /** `nameOf(row)` says what people call a row. */
  constructor(nameOf) {
    this.#nameOf = nameOf;
  }

  /** These are the chosen rows as the user last saw them, oldest first. There are none while more are being fetched. */
  get rows() {
    if (this.#fetching) return [];
    return [...this.#rows.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  get isEmpty() {
    return this.#fetching !== null || this.#rows.size === 0;
  }

  /** Takes over the present state of the chosen rows among those that are shown. */
  update(shown) {
    for (const row of shown) {
      if (this.#rows.has(row.id)) this.#rows.set(row.id, row);
    }
  }

  clear() {
    this.#fetching?.abort();
    this.#fetching = null;
    this.#rows.clear();
  }

  #choose(rows, isChosen) {
    for (const row of rows) {
      if (isChosen) this.#rows.set(row.id, row);
      else this.#rows.delete(row.id);
    }
    redraw();
  }

  async #chooseAll(pages) {
    this.clear();
    this.#fetching = new AbortController();
    const { signal } = this.#fetching;
    try {
      for await (const rows of pages) {
        if (signal.aborted) return;
        this.#choose(rows, true);
      }
    } catch (problem) {
      // A part of the rows must not pass for all of them.
      this.clear();
      throw problem;
    }
    if (!signal.aborted) this.#fetching = null;
    redraw();
  }

  #checkbox(rows, label) {
    return h("input", {
      type: "checkbox",
      "aria-label": label,
      checked: rows.length > 0 && rows.every(({ id }) => this.#rows.has(id)),
      onchange: ({ target }) => this.#choose(rows, target.checked),
    });
  }

  /** Describes the cell in which a row is chosen. */
  cell(row) {
    return h("label.choice", this.#checkbox([row], `Select ${this.#nameOf(row)}`));
  }

  #status(shown) {
    const { size } = this.#rows;
    if (this.#fetching) return `${numeral(size)} found so far…`;
    const elsewhere = size - shown.filter(({ id }) => this.#rows.has(id)).length;
    return `${numeral(size)} selected${elsewhere > 0 ? `, ${numeral(elsewhere)} not on this page` : ""}`;
  }

  /** `allPages()` yields the rows of each page of the list. */
  controls(shown, allPages) {
    const clear = () => {
      this.clear();
      redraw();
    };
    return h("div.actions",
      h("span.muted", "Select:"),
      h("label.choice", this.#checkbox(shown), h("span", "All on this page")),
      action("All that match", () => this.#chooseAll(allPages())),
      button("None", clear),
      h("span.chosen", { "aria-live": "polite" }, this.#status(shown)));
  }
}
