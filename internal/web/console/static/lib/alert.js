// The bar's link to the open incidents, with their number.

import { get } from "./api.js";
import { element, h, render } from "./dom.js";
import { totalText } from "./format.js";
import { can } from "./session.js";

export const incidentAlert = element(h("span.alert"));

let nextCount = 0;

/** Counts the incidents again. A count that was slow is repeated less often. */
export async function countIncidents() {
  const began = performance.now();
  if (!can("read") || began < nextCount) return;
  nextCount = Infinity;
  try {
    const { total } = await get("v1/incidents", { limit: 1, total: true });
    const link = h("a.badge", { href: "#/incidents", "data-state": "incident" }, totalText(total, "open incident"));
    render(incidentAlert, total.count > 0 && link);
  } catch {
    // The last number stays. The page itself says what is wrong with the server.
  }
  nextCount = began + 5 * (performance.now() - began);
}
