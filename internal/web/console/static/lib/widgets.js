// The parts that most pages are made of.

import { path } from "./api.js";
import { h } from "./dom.js";
import { clip } from "./format.js";
import { pretty } from "./json.js";
import { can } from "./session.js";

// A title is cut to two lines by the style sheet. One that may be so long takes the focus, and is then shown whole.
const clamped = (text) => h("span.clamped", { tabindex: text.length > 60 && 0 }, text);

export function heading(title, ...actions) {
  return h("div.heading", h("h1", typeof title === "string" ? clamped(title) : title), h("div.actions", actions));
}

export function panel(title, { tools, ...props }, ...content) {
  return h("section.panel", { "aria-label": title, tabindex: -1, ...props },
    h("header", h("h2", title), h("div.actions", tools)), content);
}

export const empty = (text) => h("p.empty", text);

export const badge = (state, text = state) => h("span.badge", { "data-state": state }, text);

export const button = (text, onclick, props) => h("button", { type: "button", onclick, ...props }, text);

export const labelled = (text, control) => h("label.field", h("span", text), control);

/** `columns` maps each heading to the function that gives a row's cell; one that is false is left out. */
export function table(rows, key, columns) {
  const shown = Object.entries(columns).filter(([, cell]) => cell);
  return h("div.scroll", h("table",
    h("thead", h("tr", shown.map(([name]) => h("th", { scope: "col", "data-heading": name }, name)))),
    h("tbody", rows.map((row) => h("tr", { key: key(row) },
      shown.map(([name, cell]) => h("td", { "data-column": name }, cell(row))))))));
}

/** A line of named values, without those that are empty. */
export function facts(values) {
  return h("dl.facts", Object.entries(values).map(([name, value]) => value && h("div", h("dt", name), h("dd", value))));
}

/** Text as it is, up to a length that a browser lays out at once. */
export const verbatim = (text) => h("pre", { tabindex: 0 }, clip(text, 200_000));

export const keys = (list) => list?.map((key) => h("code.key", clip(key, 120)));

/** The business values by which an instance can be found. */
export function searchValues({ search = {} }) {
  const entries = Object.entries(search);
  return entries.length > 0 && h("ul.search", entries.map(([name, value]) => h("li", h("span.muted", name), " ", clip(value, 120))));
}

/** The business key of an instance, or of an incident or task of one. Search values are shown with their names. */
export const businessKey = (row) => searchValues(row) || (row.businessKey && clip(row.businessKey, 120));

export function fault({ name, where, reason, data }) {
  return h("div.fault", h("code", name), where && [" at ", h("code", where)], reason && h("p", reason),
    data != null && verbatim(pretty(data)));
}

export const instanceLink = (id) => (can("read") ? h("a.id", { href: path`#/instances/${id}` }, id) : h("code", id));

/** Says which instance a row is, or belongs to: by its business key, and below that by its id. */
export function instanceCell(row) {
  const id = row.instance ?? row.id;
  const key = businessKey(row);
  return [key && h("a.business-key", { href: path`#/instances/${id}` }, key), instanceLink(id)];
}

export function processLink(name, version) {
  if (!can("read", "send")) return name;
  return h("a", { href: path`#/processes/${name}` + (version ? `?version=${version}` : "") }, name, version && ` v${version}`);
}

export const instanceState = ({ state, cancelling, openIncidents }) =>
  h("span.actions", badge(state), cancelling && badge("cancelling"),
    openIncidents > 0 && badge("incident", openIncidents > 1 ? `${openIncidents} incidents` : "incident"));
