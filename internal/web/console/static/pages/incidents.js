// The list of open incidents.

import { h } from "../lib/dom.js";
import { when } from "../lib/format.js";
import { listPage } from "../lib/list.js";
import { instanceName } from "../lib/names.js";
import { may, me } from "../lib/session.js";
import { instanceCell, processLink } from "../lib/widgets.js";
import { bulkActions } from "../repair/bulk.js";
import { circumstances, remedies, skipConsequence } from "../repair/remedies.js";

// Several handler instances of one instance can fail at the same activity.
const whereOf = ({ activity, handler }) => (handler ? `${activity} in #${handler}` : activity);

const KIND = {
  noun: "incident",
  nameOf: (incident) => `${instanceName(incident)}: ${whereOf(incident)}`,
  address: "v1/incidents",
};

const actions = bulkActions(KIND, [
  {
    name: "Retry",
    verb: "retry",
    done: "retried",
    consequence: "The call, action or activity that failed is repeated, and an instance in quarantine runs again. "
      + "What fails again becomes an incident again.",
  },
  {
    name: "Fault",
    verb: "fault",
    done: "turned into a fault",
    consequence: "The failure is thrown in the process. Unless a handler catches it, the instance ends as faulted.",
  },
  {
    name: "Skip",
    verb: "skip",
    done: "skipped",
    consequence: "The process goes on without what failed. If later steps read what it would have set, "
      + "set those variables first, or the instance may fault.",
    warning: skipConsequence,
  },
]);

export const incidentsPage = () => listPage({
  ...KIND,
  title: "Incidents",
  filters: [
    { name: "instance", label: "Instance" },
    { name: "partner", label: "Partner", placeholder: "partner link or binding" },
    { name: "cause", label: "Cause contains" },
  ],
  actions: may(me, "bulk") && actions,
  nothing: "No open incident matches.",
  columns: {
    Instance: (i) => [instanceCell(i), h("div", i.process && processLink(i.process))],
    Activity: (i) => [whereOf(i), h("div.muted", i.at)],
    Cause: (i) => [i.cause, h("div.muted", circumstances(i))],
    Since: (i) => when(i.since),
    Actions: may(me, "bulk") && remedies,
  },
});
