// One task: first what it asks, then the form that completes it, and last where it comes from.

import { answerForm } from "../forms/answer.js";
import { call, get, path } from "../lib/api.js";
import { action, actionForm, dialog, notify } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { clip, when } from "../lib/format.js";
import { isGraph } from "../lib/language.js";
import { refresh } from "../lib/live.js";
import { can, me } from "../lib/session.js";
import { button, facts, heading, instanceLink, labelled, panel, processLink } from "../lib/widgets.js";
import { detailsPanel } from "./task_details.js";
import { lossFrom, lossNotice, lossOf, unsentText } from "./task_loss.js";

const names = ({ users = [], groups = [] } = {}) => [...users, ...groups].join(", ") || undefined;

const includesMe = ({ users = [], groups = [] } = {}) => users.includes(me.name) || groups.some((group) => me.groups?.includes(group));

/** Whether the user may work on a task. In a graph, a group may also be the name of a user. */
function isForMe(task) {
  if (!me.name) return true;
  if (includesMe(task.excluded) || task.unassigned) return false;
  if (task.owner) return task.owner === me.name;
  return !names(task) || includesMe(task) || (isGraph(task) && task.groups.includes(me.name));
}

function aboutPanel(task, tools) {
  return panel("About this task", { key: "about", tools }, h("div.padded", facts({
    Process: processLink(task.process),
    Instance: instanceLink(task.instance),
    Owner: task.notification ? undefined : task.owner || (task.unassigned ? "nobody, until an administrator reassigns it" : "nobody"),
    Users: task.users?.join(", "),
    Groups: task.groups?.join(", "),
    Excluded: names(task.excluded),
    Administrators: names(task.administrators),
    Priority: String(task.priority),
    Created: when(task.created),
    Started: task.started && when(task.started),
    Due: task.due && when(task.due),
  })));
}

export function taskPage(id) {
  const address = path`v1/tasks/${id}`;
  const act = (verb, options) => call("POST", `${address}/${verb}`, options);
  let shown; // This is the task as the server has last shown it.
  let answer;
  let form;
  let wasOffered = false;
  let isCompleting = false;

  function leave(notice, list = "#/tasks") {
    location.hash = list;
    return notice;
  }

  /** A button that asks for the one parameter that its verb takes. */
  const asking = (text, verb, { name, label, required, danger }, done) => button(`${text}…`, () => dialog({
    title: `${text} the task`,
    verb: text,
    danger,
    content: labelled(label, h("input", { name, required })),
    submit: (fields) => act(verb, { query: { [name]: fields[name].value } }).then(done),
  }));

  function actions(task) {
    const { owner, started } = task;
    if (task.notification) return action("Dismiss", () => act("dismiss").then(() => leave("The notification is dismissed.", "#/tasks?notifications=true")));
    const claimed = () => "The task is claimed.";
    // Without tokens the server lets anybody do anything, and knows nobody's name.
    const mayMove = can("admin") || owner === me.name || (includesMe(task.administrators) && !includesMe(task.excluded));
    const mayWork = isForMe(task);
    return [
      !owner && mayWork && (me.name
        ? action("Claim", () => act("claim").then(claimed))
        : asking("Claim", "claim", { name: "user", label: "Your name", required: true }, claimed)),
      !started && mayWork && action("Start", () => act("start").then(() => "The task is started.")),
      owner && mayMove && action("Release", () => act("release").then(() => "The task is released.")),
      mayMove && asking("Reassign", "reassign", { name: "to", label: "New owner", required: true }, () => leave("The task is reassigned.")),
      task.skippable && (mayWork || mayMove) && !includesMe(task.excluded) && action("Skip", () => act("skip").then(() => leave("The task is skipped."))),
      mayWork && asking("Fail", "fail", { name: "reason", label: "Reason", danger: true }, () => leave("The task has failed.")),
    ];
  }

  async function complete() {
    const page = location.hash;
    isCompleting = true;
    try {
      await act("complete", answer.content());
    } catch (problem) {
      isCompleting = false;
      refresh(); // The task may have gone to someone else.
      throw problem;
    }
    answer.sent();
    notify(`The task “${clip(shown.title || shown.name, 60)}” is completed.`);
    // The user may have gone on to another page while the server was at work.
    if (location.hash === page) location.hash = "#/tasks";
  }

  function answerPanel(task, isLost) {
    answer ??= answerForm(task);
    answer.follow(task);
    form ??= actionForm({ content: answer.node, verb: "Complete", submit: complete });
    return panel("Your answer", { key: "answer", class: isLost && "lost" }, h("div.padded", form));
  }

  async function load() {
    try {
      shown = await get(address);
      return { task: shown };
    } catch (problem) {
      const refusal = lossFrom(problem);
      if (!refusal) throw problem;
      // The user's own Complete ends the task before it is answered.
      return isCompleting ? { task: shown } : { task: shown, refusal };
    }
  }

  function view({ task, refusal }) {
    if (!task) return h("div.stack.task", heading("Task"), lossNotice(id, refusal));
    const mayComplete = !refusal && can("tasks") && !task.notification && isForMe(task);
    const hasDraft = unsentText(id) !== undefined;
    wasOffered ||= mayComplete || hasDraft;
    const loss = refusal ?? (!mayComplete && wasOffered && lossOf(task));
    // A form that the user is typing into stays where it is.
    const hasForm = mayComplete || (Boolean(form) && hasDraft);
    if (!hasForm && form) {
      answer = undefined;
      form = undefined;
    }
    return h("div.stack.task",
      heading(task.title || task.name),
      !refusal && task.due && h("p", "This is due ", when(task.due), "."),
      detailsPanel(task, hasForm),
      hasForm && answerPanel(task, !mayComplete),
      loss && lossNotice(id, loss),
      !refusal && aboutPanel(task, can("tasks") && actions(task)));
  }

  return { title: "Task", load, view };
}
