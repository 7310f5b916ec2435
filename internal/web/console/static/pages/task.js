// One task: its input, and the form that completes it.

import { editor } from "../forms/editor.js";
import { jsonContent, transitionField, variablesForm } from "../forms/variables.js";
import { get, path } from "../lib/api.js";
import { actionForm, notify } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { deadline, when } from "../lib/format.js";
import { isScalar, scalarText } from "../lib/json.js";
import { isGraph } from "../lib/language.js";
import { may } from "../lib/session.js";
import { facts, heading, instanceLink, panel, processLink } from "../lib/widgets.js";
import { actOnTask, taskActions } from "./task_actions.js";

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

export function taskPage(id) {
  const address = path`v1/tasks/${id}`;
  let form;
  let shown; // This is the task as the page shows it.

  function completion(task) {
    const output = isGraph(task) ? graphOutput(task) : editor({ name: "Output", schema: task.outputSchema, example: task.outputExample });
    return actionForm({
      content: output.node,
      verb: "Complete",
      async submit(fields) {
        await actOnTask(shown, "complete", output.content(fields));
        location.hash = "#/tasks";
        notify("The task is completed.");
      },
    });
  }

  function outputPanel(task) {
    shown = task;
    return may(task, "complete") && panel("Output", {}, h("div.padded", (form ??= completion(task))));
  }

  return {
    title: "Task",
    load: () => get(address),
    view: (task) => [
      heading(task.title || task.name, taskActions(task)),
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
        outputPanel(task)),
    ],
  };
}
