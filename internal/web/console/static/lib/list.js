// A page that is one list of the API, with filters that are kept in the address.

import { get, withQuery } from "./api.js";
import { h } from "./dom.js";
import { Pager } from "./paging.js";
import { can } from "./session.js";
import { empty, heading, labelled, panel } from "./widgets.js";

const PROCESS = { name: "process", label: "Process" };

/**
 * `filters` is [{name, label, options?, type?, placeholder?, trim?}], `rows(items)` gives the table, and `query` turns the
 * filters' values into the API's parameters. `actions(selection)` gives the controls for all that matches, and
 * `selection()` gives them the parameters, as `query`, and the filters that are set, as `labels`.
 */
export function listPage({ title, address, values, filters, rows, nothing, actions, query = (same) => same }) {
  const pager = new Pager(50, "page");

  const isTrimmed = (name) => filters.some((filter) => filter.name === name && filter.trim);

  function apply(event) {
    event.preventDefault();
    const typed = [...new FormData(event.currentTarget)];
    values = Object.fromEntries(typed.map(([name, value]) => [name, isTrimmed(name) ? value.trim() : value]));
    history.replaceState(null, "", withQuery(location.hash.split("?")[0], values));
    pager.go();
  }

  function selection() {
    const inUse = [PROCESS, ...filters].filter(({ name }) => values[name]);
    return { query: query(values), labels: Object.fromEntries(inUse.map(({ name, label }) => [label, values[name]])) };
  }

  function control({ name, options, type, placeholder }) {
    if (!options) return h("input", { name, type, placeholder, value: values[name] });
    return h("select", { name }, Object.entries({ "": "Any", ...options }).map(([value, text]) =>
      h("option", { key: value, value, selected: value === (values[name] ?? "") }, text)));
  }

  return {
    title,
    async load() {
      const [page, processes] = await Promise.all([
        // The filters stay on the page when the server refuses one, so that it can be corrected.
        get(address, { ...query(values), ...pager.query }).catch((problem) => {
          if (problem.status !== 400 && problem.status !== 404) throw problem;
          return { refusal: problem.message };
        }),
        can("read", "send") ? get("v1/processes") : null,
      ]);
      const options = processes && Object.fromEntries(processes.items.map(({ name }) => [name, name]));
      return { ...page, process: { ...PROCESS, options } };
    },
    view: ({ items, next, refusal, process }) => [
      heading(title, !refusal && actions?.(selection)),
      h("form.filters", { role: "search", onsubmit: apply, onchange: apply },
        [process, ...filters].map((filter) => labelled(filter.label, control(filter))), h("button", "Filter")),
      refusal ? h("p.problem", { role: "alert" }, refusal) : panel("Results", { tools: pager.buttons(next) },
        items.length ? rows(items) : empty(nothing)),
    ],
  };
}
