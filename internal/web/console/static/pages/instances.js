// The list of instances.

import { eventLogButton } from "../lib/download.js";
import { duration, exactly, instant } from "../lib/format.js";
import { listPage, MATCH, matching } from "../lib/list.js";
import { instanceName } from "../lib/names.js";
import { may, me } from "../lib/session.js";
import { instanceCell, instanceState, processLink } from "../lib/widgets.js";
import { bulkActions, bulkButton } from "../repair/bulk.js";
import { CANCELLING, TERMINATING } from "../repair/ending.js";
import { moveInstances } from "../repair/move.js";

const states = ["running", "incident", "suspended", "completed", "faulted", "exited", "terminated", "cancelled"];

const KIND = { noun: "instance", nameOf: instanceName, address: "v1/instances", hasBulkRoute: true };

const commands = bulkActions(KIND, [
  {
    name: "Suspend",
    verb: "suspend",
    done: "suspended",
    consequence: "A suspended instance takes no step until it is resumed. Its messages and answers wait.",
  },
  {
    name: "Resume",
    verb: "resume",
    done: "resumed",
    consequence: "A resumed instance takes the messages and answers that have waited, and its overdue timers fire.",
  },
  {
    name: "Reindex",
    verb: "reindex",
    done: "reindexed",
    consequence: "A running instance gets the values of the searches that have been added to the settings. It takes no step for that.",
  },
  { name: "Cancel", verb: "cancel", done: "cancelled", consequence: CANCELLING },
  { name: "Terminate", verb: "terminate", done: "terminated", consequence: TERMINATING },
  {
    name: "Delete",
    verb: "delete",
    done: "deleted",
    consequence: "Only instances that have ended are deleted. Their variables and history cannot be brought back.",
  },
]);

function move({ rows }, { query, labels }) {
  const isOneProcess = rows.every(({ process }) => process === rows[0].process);
  const process = isOneProcess ? rows[0].process : undefined;
  return moveInstances({ query: { ...query, process }, labels, rows });
}

const actions = (selection, scope) => [
  bulkButton("Move", selection, () => move(selection, scope)),
  commands(selection, scope),
];

export const instancesPage = () => listPage({
  ...KIND,
  title: "Instances",
  filters: [
    { name: "key", label: "Correlation value" },
    { name: "search", label: "Search value", placeholder: "value or name=value" },
    MATCH,
    { name: "state", label: "State", options: Object.fromEntries(states.map((state) => [state, state])) },
    { name: "version", label: "Version", type: "number" },
    { name: "waitsAt", label: "Waits at", placeholder: "name of an activity" },
    { name: "fault", label: "Ended with fault" },
    { name: "since", label: "Started since", type: "datetime-local" },
    { name: "until", label: "Started until", type: "datetime-local" },
  ],
  query: (filter) => ({ ...matching(filter), since: instant(filter.since), until: instant(filter.until) }),
  actions: may(me, "bulk") && actions,
  tools: eventLogButton,
  nothing: "No instance matches.",
  columns: {
    Instance: instanceCell,
    Process: (i) => processLink(i.process, i.version),
    State: instanceState,
    Started: (i) => exactly(i.started),
    Took: (i) => i.ended && duration(Date.parse(i.ended) - Date.parse(i.started)),
    Fault: (i) => i.fault?.name,
  },
});
