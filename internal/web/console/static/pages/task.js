// One task: first what it asks, then the form that completes it, and last where it comes from.

import { answerForm } from "../forms/answer.js";
import { get, path } from "../lib/api.js";
import { actionForm, notify } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { clip, deadline, when } from "../lib/format.js";
import { refresh } from "../lib/live.js";
import { may } from "../lib/session.js";
import { facts, heading, instanceLink, panel, processLink } from "../lib/widgets.js";
import { actOnTask, leaveTask, taskActions } from "./task_actions.js";
import { detailsPanel } from "./task_details.js";
import { lossFrom, lossNotice, lossOf, unsentText } from "./task_loss.js";

const names = ({ users = [], groups = [] } = {}) => [...users, ...groups].join(", ") || undefined;

function aboutPanel(task, tools) {
  return panel("About this task", { key: "about", tools }, h("div.padded", facts({
    Key: task.businessKey,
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
    Due: task.due && deadline(task.due),
  })));
}

export function taskPage(id) {
  const address = path`v1/tasks/${id}`;
  let loaded; // This is the task as the server has last described it.
  let shown; // This is the task as the page shows it, which can be a poll behind.
  let answer;
  let form;
  let wasOffered = false;
  let isCompleting = false;

  async function complete() {
    isCompleting = true;
    try {
      await actOnTask(shown, "complete", answer.content());
    } catch (problem) {
      isCompleting = false;
      refresh(); // The task may have gone to someone else.
      throw problem;
    }
    answer.sent();
    notify(leaveTask(shown, `The task “${clip(shown.title || shown.name, 60)}” is completed.`));
  }

  function answerPanel(task, isLost) {
    answer ??= answerForm(task);
    answer.follow(task);
    form ??= actionForm({ content: answer.node, verb: "Complete", submit: complete });
    return panel("Your answer", { key: "answer", class: isLost && "lost" }, h("div.padded", form));
  }

  async function load() {
    try {
      loaded = await get(address);
      return { task: loaded };
    } catch (problem) {
      const refusal = lossFrom(problem);
      if (!refusal) throw problem;
      // The user's own Complete ends the task before it is answered.
      return isCompleting ? { task: loaded } : { task: loaded, refusal };
    }
  }

  function view({ task, refusal }) {
    if (!task) return h("div.stack.task", heading("Task"), lossNotice(id, refusal));
    shown = task;
    const mayComplete = !refusal && may(task, "complete");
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
      !refusal && aboutPanel(task, taskActions(task)));
  }

  return { title: "Task", load, view };
}
