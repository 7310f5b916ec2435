// The list of open incidents.

import { h } from "../lib/dom.js";
import { when } from "../lib/format.js";
import { listPage } from "../lib/list.js";
import { instanceLink, processLink, searchValues, table } from "../lib/widgets.js";
import { circumstances, remedies } from "../repair/remedies.js";

export const incidentsPage = (values) => listPage({
  title: "Incidents",
  address: "v1/incidents",
  values,
  filters: [
    { name: "instance", label: "Instance" },
    { name: "partner", label: "Partner", placeholder: "partner link or binding", trim: true },
    { name: "cause", label: "Cause contains", trim: true },
  ],
  nothing: "No open incident matches.",
  rows: (items) => table(items, (i) => i.id, {
    Instance: (i) => [instanceLink(i.instance), h("div", i.process && processLink(i.process)), searchValues(i)],
    Activity: (i) => [i.activity, h("div.muted", i.at)],
    Cause: (i) => [i.cause, h("div.muted", circumstances(i))],
    Since: (i) => when(i.since),
    Actions: items.some((i) => i.actions) && remedies,
  }),
});
