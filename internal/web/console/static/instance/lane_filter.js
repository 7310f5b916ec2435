// Narrows the timeline to the lanes that live, that have an incident, or that have some text in their key.

import { h } from "../lib/dom.js";
import { refresh } from "../lib/live.js";
import { goTo, place } from "../lib/place.js";

const STATES = { "": "all", live: "live", incident: "with an incident" };

/** These changes to the address take the filter off. */
export const NO_FILTER = { laneState: "", laneKey: "" };

export class LaneFilter {
  #pageParameter;
  #inForm; // the filter that the form was drawn with, or has set
  #forms = 0;

  /** A new filter begins at the first page, so it removes `pageParameter` from the address. */
  constructor(pageParameter) {
    this.#pageParameter = pageParameter;
  }

  get query() {
    const { laneState = "", laneKey = "" } = place();
    return { state: Object.hasOwn(STATES, laneState) ? laneState : "", key: laneKey };
  }

  get isSet() {
    const { state, key } = this.query;
    return Boolean(state || key);
  }

  #apply(event) {
    event.preventDefault();
    const { state, key } = event.currentTarget.elements;
    const chosen = { state: state.value, key: key.value.trim() };
    // Enter both changes and submits the form.
    if (JSON.stringify(chosen) === JSON.stringify(this.query)) return;
    this.#inForm = JSON.stringify(chosen);
    goTo({ laneState: chosen.state, laneKey: chosen.key, [this.#pageParameter]: "" });
    refresh();
  }

  form(words) {
    const { state, key } = this.query;
    // Fields keep what was typed into them. So they are replaced when something else, such as Back, changes the filter.
    const wanted = JSON.stringify(this.query);
    if (wanted !== this.#inForm) this.#forms++;
    this.#inForm = wanted;
    const apply = (event) => this.#apply(event);
    const options = Object.entries(STATES).map(([value, text]) => h("option", { value, selected: value === state }, text));
    return h("form.actions.lane-filter", { key: this.#forms, role: "search", onsubmit: apply, onchange: apply },
      h("label", `${words.Lane}s`, " ", h("select", { name: "state" }, options)),
      h("label", "Key or name", " ", h("input", { name: "key", type: "search", value: key })),
      h("button", "Filter"));
  }
}
