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
  if (address !== location.hash) history.pushState(null, "", address);
}

/** Is goTo for a change that is too small to be a step of its own. */
export function adjust(changes) {
  history.replaceState(history.state, "", addressWith(changes));
}
