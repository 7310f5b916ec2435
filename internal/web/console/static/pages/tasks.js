// The task inbox.

import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clip, deadline, when } from "../lib/format.js";
import { listPage } from "../lib/list.js";
import { instanceName } from "../lib/names.js";
import { can, me } from "../lib/session.js";
import { businessKey, processLink } from "../lib/widgets.js";
import { bulkActions } from "../repair/bulk.js";
import { checkNewOwner } from "./task_actions.js";

const KIND = {
  noun: "task",
  nameOf: (task) => `${instanceName(task)}: ${clip(task.title || task.name, 80)}${task.owner ? ` (${task.owner})` : ""}`,
  address: "v1/tasks",
};

const candidates = ({ users = [], groups = [] }) => [...users, ...groups];

const actions = () => bulkActions(KIND, [
  {
    name: "Claim",
    verb: "claim",
    done: "claimed",
    consequence: "You become the owner, and nobody else can work on the task until you release it.",
    // Without tokens the server knows nobody's name.
    field: !me.name && { name: "user", label: "Your name", preposition: "by" },
  },
  {
    name: "Release",
    verb: "release",
    done: "released",
    consequence: "The task loses its owner, and those to whom it is offered can claim it. A task that is offered to nobody else stays as it is.",
  },
  {
    name: "Reassign",
    verb: "reassign",
    done: "reassigned",
    consequence: "Only the new owner can then work on the task.",
    field: { name: "to", label: "New owner", preposition: "to" },
    warning: (task, { to }) => checkNewOwner(task, to),
  },
]);

export const tasksPage = () => listPage({
  ...KIND,
  title: "Tasks",
  filters: [
    { name: "owner", label: "Owner" },
    { name: "group", label: "Group" },
    { name: "instance", label: "Instance" },
    { name: "notifications", label: "Show", options: { "": "Tasks", true: "Notifications" } },
    // Without the role read, the server lists only the caller's tasks anyway.
    ...(me.name && can("read") ? [{ name: "mine", label: "For", options: { true: "me" } }] : []),
  ],
  actions: can("tasks") && actions(),
  nounFor: ({ notifications }) => (notifications ? "notification" : "task"),
  nothing: "No open task matches.",
  columns: {
    Task: (t) => h("a.clamped", { href: path`#/tasks/${t.id}` }, t.title || t.name),
    Key: businessKey,
    Process: (t) => processLink(t.process),
    Owner: (t) => t.owner,
    "Offered to": (t) => candidates(t).join(", "),
    Priority: (t) => t.priority,
    Created: (t) => when(t.created),
    Due: (t) => t.due && deadline(t.due),
  },
});
