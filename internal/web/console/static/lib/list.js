// A page that is one list of the API. Its filters and its page are kept in the address.

import { get } from "./api.js";
import { h } from "./dom.js";
import { totalText } from "./format.js";
import { isShown, refresh } from "./live.js";
import { Pager } from "./paging.js";
import { goTo, place } from "./place.js";
import { Selection } from "./selection.js";
import { can } from "./session.js";
import { button, empty, heading, labelled, panel, table } from "./widgets.js";

const PROCESS = { name: "process", label: "Process" };
const LARGEST_PAGE = 1000;

/** This filter says how the terms `key` and `search` match. A link that has a term and does not say so means the whole. */
export const MATCH = {
  name: "match",
  label: "Match",
  options: { prefix: "beginning", whole: "whole value" },
  initial: ({ key, search }) => (key || search ? "whole" : "prefix"),
};

/** Turns the values of MATCH and its terms into the API's parameters. */
export function matching({ match, key, search, ...others }) {
  if (match !== "prefix") return { ...others, key, search };
  const isPrefix = search?.endsWith("*");
  return { ...others, keyPrefix: key?.replace(/\*$/, ""), search: search && !isPrefix ? `${search}*` : search };
}

function control({ name, options, type, placeholder, initial }, value = "") {
  if (!options) return h("input", { name, type, placeholder, value });
  const choices = initial ? { ...options } : { "": "Any", ...options };
  // A link may name a process that is gone. The filter must still show what the list is narrowed to.
  choices[value] ??= value;
  return h("select", { name }, Object.entries(choices).map(([choice, text]) =>
    h("option", { key: choice, value: choice, selected: choice === value }, text)));
}

/**
 * `filters` is [{name, label, options?, type?, placeholder?, initial?}], and `query` turns their values into the API's
 * parameters. `columns` are those of the table. `noun` says what a row is, and `nameOf(row)` says which one.
 * `nounFor(values)` gives the noun where that depends on the filters.
 * `actions(selection, scope)` gives the buttons for the selected rows. The scope has the API's parameters, as `query`, and
 * the filters that are set, as `labels`. A list without actions has no selection. `tools(scope)` gives the buttons of the heading.
 */
export function listPage({ title, address, filters, columns, noun, nounFor, nameOf, nothing, actions, tools, query = (same) => same }) {
  const pager = new Pager(50, "page");
  const selection = new Selection(nameOf);
  const allFilters = [PROCESS, ...filters];
  let shownValues = {};

  const areSame = (some, others) => allFilters.every(({ name }) => some[name] === others[name]);

  function valuesOf(given) {
    return Object.fromEntries(allFilters.map(({ name, initial }) => [name, given[name]?.trim() || initial?.(given)]));
  }

  function apply(event) {
    event.preventDefault();
    // A field also reports a change when it loses the focus because the user has left the page.
    if (!isShown(page)) return;
    const typed = valuesOf(Object.fromEntries(new FormData(event.currentTarget)));
    if (!areSame(typed, valuesOf(place()))) goTo({ ...typed, page: undefined });
    refresh();
  }

  function scopeOf(values) {
    const hasTerm = values.key || values.search;
    const inUse = allFilters.filter((filter) => values[filter.name] && (filter !== MATCH || hasTerm));
    const labels = inUse.map(({ name, label, options }) => [label, options?.[values[name]] ?? values[name]]);
    return { query: query(values), labels: Object.fromEntries(labels) };
  }

  async function* allPages(values) {
    let cursor;
    do {
      const { items, next } = await get(address, { ...query(values), cursor, limit: LARGEST_PAGE });
      yield items;
      cursor = next;
    } while (cursor);
  }

  function rows(items) {
    const Select = actions && ((row) => selection.cell(row));
    if (items.length > 0) return table(items, (row) => row.id, { Select, ...columns });
    if (!pager.isOnLaterPage) return empty(nothing);
    return empty(["Nothing is left on this page. ", button("Go to the first page", () => pager.go(), { class: "link" })]);
  }

  function results({ items, next, total, values }) {
    // Rows that were selected under other filters would be acted on unseen.
    if (!areSame(values, shownValues)) selection.clear();
    shownValues = values;
    selection.update(items);
    const paging = [h("span.total", totalText(total, nounFor?.(values) ?? noun)), pager.buttons(next)];
    return panel("Results", { class: "list", tools: paging },
      actions && h("div.bulk",
        selection.controls(items, () => allPages(values)),
        h("div.actions", { role: "group", "aria-label": "For the selected rows" }, actions(selection, scopeOf(values)))),
      rows(items));
  }

  const page = {
    title,
    async load() {
      const values = valuesOf(place());
      const [list, processes] = await Promise.all([
        // The filters stay on the page when the server refuses one, so that it can be corrected.
        get(address, { ...query(values), ...pager.query, total: true }).catch((problem) => {
          if (problem.status !== 400 && problem.status !== 404) throw problem;
          return { refusal: problem.message };
        }),
        can("read", "send") ? get("v1/processes") : null,
      ]);
      const options = processes && Object.fromEntries(processes.items.map(({ name }) => [name, name]));
      return { ...list, values, process: { ...PROCESS, options } };
    },
    view: (data) => [
      heading(title, !data.refusal && tools?.(scopeOf(data.values))),
      h("form.filters", { role: "search", onsubmit: apply, onchange: apply },
        [data.process, ...filters].map((filter) => labelled(filter.label, control(filter, data.values[filter.name]))),
        h("button", "Filter")),
      data.refusal ? h("div.problem", { role: "alert" }, h("p", data.refusal), pager.buttons()) : results(data),
    ],
  };
  return page;
}
