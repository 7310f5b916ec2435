// What a user can do with a task, besides filling in its form. The server says which of these it would allow.

import { call, get, path } from "../lib/api.js";
import { action, confirmed, dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { clip } from "../lib/format.js";
import { instanceName } from "../lib/names.js";
import { may, me } from "../lib/session.js";
import { button, labelled } from "../lib/widgets.js";

const FAILING = "Failing says that the task cannot be done. It does not reject anything: to decide against something, complete the task.";

const FAILING_BY_LANGUAGE = {
  bpel: "The process gets a fault. Unless it handles that, the whole instance ends as faulted, and the tasks of everybody else in it are withdrawn.",
  jpdl: "No transition is taken. Unless the process has an exception handler for this, it waits here with an incident until an operator decides.",
  xpdl: "No result is stored. Unless the process has an exception transition for this, it waits here with an incident until an operator decides.",
};

/** Acts on a task as it was shown. The server refuses that if the task has changed since. */
export function actOnTask(task, verb, options) {
  return call("POST", path`v1/tasks/${task.id}/${verb}`, { ...options, revision: task.revision });
}

const taskName = (task) => `"${clip(task.title || task.name, 80)}" of ${instanceName(task)}`;

/** Goes back to a list, unless the user has gone on to another page while the server was at work. */
export function leaveTask(task, notice, list = "#/tasks") {
  if (location.hash === path`#/tasks/${task.id}`) location.hash = list;
  return notice;
}

function atOnce(task, text, verb, notice) {
  return action(text, async () => {
    await actOnTask(task, verb);
    return notice;
  });
}

// A server without tokens knows nobody's name.
function askWhoClaims(task) {
  dialog({
    title: `Claim ${taskName(task)}`,
    verb: "Claim",
    content: labelled("Your name", h("input", { name: "user", required: true, pattern: ".*\\S.*" })),
    async submit({ user }) {
      await actOnTask(task, "claim", { query: { user: user.value.trim() } });
      return "The task is claimed.";
    },
  });
}

/** Says why a name may leave the task with nobody who can work on it. It returns nothing for a user whom the server knows. */
function doubtAbout(name, { users, groups }) {
  if (users.includes(name)) return undefined;
  const isAlike = (other) => other.toLowerCase() === name.toLowerCase();
  if (users.some(isAlike)) return `The server knows "${users.find(isAlike)}", but not "${name}". Case matters.`;
  if (groups.some(isAlike)) return `"${name}" is a group, and the owner of a task is one user.`;
  // Without tokens, anybody can work on a task under any name.
  return me.name ? `The server knows no user "${name}" who may have this task.` : undefined;
}

const candidatesOf = (task) => get(path`v1/tasks/${task.id}/candidates`);

/** Returns the doubt about a new owner, if there is one. It throws that instead if the server knows all its users. */
export async function checkNewOwner(task, name) {
  const known = await candidatesOf(task);
  const doubt = doubtAbout(name, known);
  if (doubt && known.complete) throw new Error(doubt);
  return doubt;
}

async function askForNewOwner(task) {
  const known = await candidatesOf(task);
  const title = `Reassign ${taskName(task)}`;
  if (known.complete && known.users.length === 0) return dialog({ title, content: h("p", "No other user of this server may have this task.") });
  const options = known.users.map((name) => h("option", { value: name }, name));
  const field = known.complete
    ? h("select", { name: "to", required: true }, h("option", { value: "" }, "Choose a user"), options)
    : h("input", { name: "to", required: true, pattern: ".*\\S.*", list: "candidates", autocomplete: "off" });
  let warnedOf;
  dialog({
    title,
    verb: "Reassign",
    content: [
      h("p", "Only the new owner can then work on the task."),
      labelled("New owner", field),
      !known.complete && h("datalist", { id: "candidates" }, options),
    ],
    async submit({ to }) {
      const name = to.value.trim();
      const doubt = doubtAbout(name, known);
      if (doubt && name !== warnedOf) {
        warnedOf = name;
        return h("p.warning", { role: "alert" }, `${doubt} Nothing has changed yet. If somebody signs in by exactly this name, press Reassign again.`);
      }
      await actOnTask(task, "reassign", { query: { to: name } });
      return leaveTask(task, `The task now belongs to ${name}.`);
    },
  });
}

function askWhyItFails(task) {
  dialog({
    title: `Fail ${taskName(task)}?`,
    verb: "Fail",
    danger: true,
    content: [h("p", FAILING), h("p.warning", FAILING_BY_LANGUAGE[task.language]), labelled("Reason", h("input", { name: "reason" }))],
    async submit({ reason }) {
      await actOnTask(task, "fail", { query: { reason: reason.value } });
      return leaveTask(task, "The task has failed.");
    },
  });
}

function skipButton(task) {
  return confirmed("Skip", `Skip ${taskName(task)}?`, "The task ends without an output, and the process goes on. Nobody can work on it afterwards.", async () => {
    await actOnTask(task, "skip");
    return leaveTask(task, "The task is skipped.");
  });
}

function dismissButton(notification) {
  return action("Dismiss", async () => {
    await actOnTask(notification, "dismiss");
    return leaveTask(notification, "The notification is dismissed.", "#/tasks?notifications=true");
  });
}

const claimButton = (task) => (me.name ? atOnce(task, "Claim", "claim", "The task is claimed.") : button("Claim…", () => askWhoClaims(task)));

export const taskActions = (task) => [
  may(task, "dismiss") && dismissButton(task),
  may(task, "claim") && claimButton(task),
  may(task, "start") && atOnce(task, "Start", "start", "The task is started."),
  may(task, "release") && atOnce(task, "Release", "release", "The task is released. Those to whom it is offered can claim it again."),
  may(task, "reassign") && action("Reassign…", () => askForNewOwner(task)),
  may(task, "skip") && skipButton(task),
  may(task, "fail") && button("Fail…", () => askWhyItFails(task)),
];
