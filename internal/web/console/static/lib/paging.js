// Moves through a list by its cursors.

import { h } from "./dom.js";
import { refresh } from "./live.js";
import { goTo, note, noted, place } from "./place.js";
import { button } from "./widgets.js";

// Not `disabled`, which would take the focus from the button on reaching the last page.
const step = (text, possible, move) => button(text, () => possible && move(), { "aria-disabled": !possible && "true" });

export class Pager {
  #name;

  /** `name` is the parameter of the address that holds the cursor. */
  constructor(limit, name) {
    this.limit = limit;
    this.#name = name;
  }

  get query() {
    return { cursor: place()[this.#name], limit: this.limit };
  }

  get isOnLaterPage() {
    return Boolean(this.query.cursor);
  }

  // These are the cursors of the pages before this one. A copied link has none, so its Back leads to the first page.
  get #trail() {
    return (this.isOnLaterPage && noted(`${this.#name} trail`)) || [];
  }

  #show(cursor, trail) {
    goTo({ [this.#name]: cursor });
    note(`${this.#name} trail`, trail);
    return refresh();
  }

  /** Shows the page after a cursor, or the first page. */
  go(cursor) {
    const current = this.query.cursor;
    if (cursor === current) return refresh();
    return this.#show(cursor, cursor ? [...this.#trail, current] : []);
  }

  back() {
    return this.#show(this.#trail.at(-1), this.#trail.slice(0, -1));
  }

  /** Shows the page that begins with a number, in a list whose cursors are numbers. */
  jump(number) {
    return this.go(number > 1 && String(number - 1));
  }

  jumpForm(label, jump = (number) => this.jump(number)) {
    const onsubmit = (event) => {
      event.preventDefault();
      jump(event.target.elements.number.valueAsNumber);
    };
    return h("form.actions", { onsubmit },
      h("label", label, " ", h("input", { name: "number", type: "number", min: 0, required: true })), h("button", "Go"));
  }

  /** Whether there is more than the page that is shown. */
  needed(next) {
    return Boolean(next) || this.isOnLaterPage;
  }

  buttons(next) {
    const later = this.isOnLaterPage;
    return this.needed(next) && h("div.actions",
      step("First", later, () => this.go()),
      step("Back", later, () => this.back()),
      step("Next", next, () => this.go(next)));
  }
}
