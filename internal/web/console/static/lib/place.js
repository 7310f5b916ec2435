// The place in a view: its filters, pages and selections. It is kept in the query of the address, so Back, Forward,
// reload and a copied link all return to it.

import { withQuery } from "./api.js";

/** Returns the address's parameters by their names. */
export function place() {
  const [, query] = location.hash.split("?");
  return Object.fromEntries(new URLSearchParams(query));
}

function addressWith(changes) {
  const [page] = location.hash.split("?");
  return withQuery(page || "#/", { ...place(), ...changes });
}

/** Changes parameters as a step that Back undoes. One without a value is removed. The caller draws the page again. */
export function goTo(changes) {
  const address = addressWith(changes);
  if (address !== location.hash) history.pushState(history.state, "", address);
}

/** Is goTo for a change that is too small to be a step of its own. */
export function adjust(changes) {
  history.replaceState(history.state, "", addressWith(changes));
}

/** Makes this step of the browser's history the user's. One that another user has left behind leads to the first page instead. */
export function claimStep(user) {
  const owner = noted("user") ?? user;
  if (owner !== user) history.replaceState(null, "", "#/");
  note("user", user);
}

/** Returns what `note` has kept under a name for this step of the browser's history. */
export const noted = (name) => history.state?.[name];

/** Keeps a value for Back, Forward and reload that does not belong in a link, such as how far the page is scrolled. */
export function note(name, value) {
  history.replaceState({ ...history.state, [name]: value }, "");
}
