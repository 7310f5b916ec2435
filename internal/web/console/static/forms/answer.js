// The form with which a person answers a task, in any of the three languages.

import { path } from "../lib/api.js";
import { element, h } from "../lib/dom.js";
import { isGraph } from "../lib/language.js";
import { changeNotice } from "./changes.js";
import { DraftedForm } from "./drafts.js";
import { Editor } from "./editor.js";
import { schemaField } from "./schema.js";
import { askedNames, jsonContent, variablesForm } from "./variables.js";

export const answerSubject = (id) => ["task", id];

/** Returns the transitions among which the user chooses. The schema lacks them for a task that belongs to no node. */
function transitionsOf({ input, outputSchema }) {
  const { transition } = outputSchema.properties;
  if (!transition || transition.readOnly) return [];
  const ofTimers = transition.not?.enum ?? [];
  return transition.enum ?? input.transitions.filter((name) => !ofTimers.includes(name));
}

function decisionField(task, chosen) {
  const transitions = transitionsOf(task);
  if (transitions.length < 2) return { value: () => transitions[0] };
  return schemaField({
    name: "transition",
    schema: { ...task.outputSchema.properties.transition, enum: transitions },
    value: transitions.includes(chosen) ? chosen : undefined,
    required: true,
    isDecision: true,
  });
}

/** A task that names no fields may set any variable, which few people need to do. */
function folded(variables, isOpen) {
  const node = element(h("details", { open: isOpen }, h("summary", "Change variables"), variables.node));
  node.addEventListener("invalid", () => node.setAttribute("open", ""), { capture: true });
  return node;
}

function graphAnswer(task, state) {
  const schema = task.outputSchema.properties.variables;
  const current = task.input.variables ?? {};
  const variables = variablesForm({ schema, current, state: state?.variables });
  const changes = changeNotice({ schema, current, seen: state?.seen ?? current });
  const decision = decisionField(task, state?.transition);
  const takesAny = schema.additionalProperties !== false;
  const asksNothing = !decision.node && askedNames(schema).length === 0;
  return {
    node: element(h("div.stack",
      asksNothing && h("p", "There is nothing to fill in. Press Complete when you have done the task."),
      !takesAny && variables.node,
      decision.node,
      takesAny && folded(variables, Boolean(state?.variables)),
      changes.node)),
    follow({ input }) {
      variables.follow(input.variables ?? {});
      changes.follow(input.variables ?? {});
    },
    content() {
      changes.check();
      return jsonContent({ transition: decision.value(), variables: variables.value() });
    },
    state() {
      const typed = { variables: variables.state(), transition: decision.node && decision.value() };
      return typed.variables || typed.transition ? { ...typed, seen: changes.seen() } : undefined;
    },
  };
}

function messageAnswer({ id, outputSchema, outputExample }, state) {
  const converter = { address: path`v1/tasks/${id}/convert` };
  return new Editor({ name: "Output", schema: outputSchema, example: outputExample, converter }, state);
}

/** Returns {node, content, follow, sent}. follow(task) tells the form what the task is like now. */
export function answerForm(task) {
  let latest = task;
  const answer = isGraph(task) ? graphAnswer : messageAnswer;
  const drafted = new DraftedForm({ subject: answerSubject(task.id), make: (state) => answer(latest, state) });
  return {
    node: drafted.node,
    content: () => drafted.form.content(),
    sent: () => drafted.sent(),
    follow(now) {
      latest = now;
      drafted.form.follow?.(now);
    },
  };
}
