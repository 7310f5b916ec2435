// One task: its input, and the form that completes it.

import { editor } from "../forms/editor.js";
import { jsonContent, transitionField, variablesForm } from "../forms/variables.js";
import { call, get, path } from "../lib/api.js";
import { action, actionForm, dialog, notify } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { deadline, when } from "../lib/format.js";
import { isScalar, scalarText } from "../lib/json.js";
import { isGraph } from "../lib/language.js";
import { can, me } from "../lib/session.js";
import { button, facts, heading, instanceLink, labelled, panel, processLink } from "../lib/widgets.js";

function readable(value) {
  if (isScalar(value)) return value === null ? h("span.muted", "none") : scalarText(value);
  if (Array.isArray(value)) return h("ol", value.map((item) => h("li", readable(item))));
  return h("dl.data", Object.entries(value).map(([name, field]) => [h("dt", name), h("dd", readable(field))]));
}

/** A task with a list of its own variables can set only those. Any other can set all of the instance's, and new ones. */
function graphOutput({ input, outputSchema, outputExample }) {
  const { properties = {}, required, additionalProperties } = outputSchema.properties.variables;
  const open = additionalProperties !== false;
  const current = input.variables ?? {};
  const variables = variablesForm({ names: Object.keys(open ? current : properties), schemas: properties, current, required, open });
  return {
    node: [variables.node, transitionField(input.transitions ?? [], outputExample.transition)],
    content: ({ transition }) => jsonContent({ transition: transition.value, variables: variables.value() }),
  };
}

const names = ({ users = [], groups = [] } = {}) => [...users, ...groups].join(", ") || undefined;

const includesMe = ({ users = [], groups = [] } = {}) => users.includes(me.name) || groups.some((group) => me.groups?.includes(group));

/** Whether the user may work on a task. In a graph, a group may also be the name of a user. */
function isForMe(task) {
  if (!me.name) return true;
  if (includesMe(task.excluded) || task.unassigned) return false;
  if (task.owner) return task.owner === me.name;
  return !names(task) || includesMe(task) || (isGraph(task) && task.groups.includes(me.name));
}

export function taskPage(id) {
  const address = path`v1/tasks/${id}`;
  const act = (verb, options) => call("POST", `${address}/${verb}`, options);
  let form;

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

  function completion(task) {
    const output = isGraph(task) ? graphOutput(task) : editor({ name: "Output", schema: task.outputSchema, example: task.outputExample });
    return actionForm({
      content: output.node,
      verb: "Complete",
      submit: (fields) => act("complete", output.content(fields)).then(() => notify(leave("The task is completed."))),
    });
  }

  return {
    title: "Task",
    load: () => get(address),
    view: (task) => [
      heading(task.title || task.name, can("tasks") && actions(task)),
      facts({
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
      }),
      h("div.columns",
        panel("Input", {}, h("div.padded", readable(isGraph(task) ? task.input.variables : task.input))),
        can("tasks") && !task.notification && isForMe(task) && panel("Output", {}, h("div.padded", (form ??= completion(task))))),
    ],
  };
}
