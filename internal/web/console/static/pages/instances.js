// The list of instances.

import { duration, exactly, instant } from "../lib/format.js";
import { listPage } from "../lib/list.js";
import { may, me } from "../lib/session.js";
import { instanceLink, instanceState, processLink, searchColumn, table } from "../lib/widgets.js";
import { bulkActions } from "../repair/bulk.js";

const states = ["running", "incident", "suspended", "completed", "faulted", "exited", "terminated", "cancelled"];

export const instancesPage = (values) => listPage({
  title: "Instances",
  address: "v1/instances",
  values,
  filters: [
    { name: "version", label: "Version", type: "number" },
    { name: "state", label: "State", options: Object.fromEntries(states.map((state) => [state, state])) },
    { name: "key", label: "Correlation value" },
    { name: "search", label: "Search value", placeholder: "name=value or prefix*", trim: true },
    { name: "waitsAt", label: "Waits at", placeholder: "name of an activity", trim: true },
    { name: "fault", label: "Ended with fault", trim: true },
    { name: "since", label: "Started since", type: "datetime-local" },
    { name: "until", label: "Started until", type: "datetime-local" },
  ],
  query: (filter) => ({ ...filter, since: instant(filter.since), until: instant(filter.until) }),
  actions: (selection) => may(me, "bulk") && bulkActions(selection),
  nothing: "No instance matches.",
  rows: (items) => table(items, (i) => i.id, {
    Instance: (i) => instanceLink(i.id),
    Process: (i) => processLink(i.process, i.version),
    "Search values": searchColumn(items),
    State: instanceState,
    Started: (i) => exactly(i.started),
    Took: (i) => i.ended && duration(Date.parse(i.ended) - Date.parse(i.started)),
    Fault: (i) => i.fault?.name,
  }),
});
