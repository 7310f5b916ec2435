// The task inbox.

import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/format.js";
import { listPage } from "../lib/list.js";
import { can, me } from "../lib/session.js";
import { processLink, searchColumn, table } from "../lib/widgets.js";

export const tasksPage = (values) => listPage({
  title: "Tasks",
  address: "v1/tasks",
  values,
  filters: [
    { name: "owner", label: "Owner" },
    { name: "group", label: "Group" },
    { name: "instance", label: "Instance" },
    { name: "notifications", label: "Show", options: { "": "Tasks", true: "Notifications" } },
    // Without the role read, the server lists only the caller's tasks anyway.
    ...(me.name && can("read") ? [{ name: "mine", label: "For", options: { true: "me" } }] : []),
  ],
  nothing: "No open task matches.",
  rows: (items) => table(items, (t) => t.id, {
    Task: (t) => h("a", { href: path`#/tasks/${t.id}` }, t.title || t.name),
    Process: (t) => processLink(t.process),
    "Search values": searchColumn(items),
    Owner: (t) => t.owner,
    "Offered to": (t) => [...t.users ?? [], ...t.groups ?? []].join(", "),
    Priority: (t) => t.priority,
    Created: (t) => when(t.created),
    Due: (t) => t.due && when(t.due),
  }),
});
