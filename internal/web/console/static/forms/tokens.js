// The dialogs that make a token and move one on.

import { call, path } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { can } from "../lib/session.js";
import { DraftedForm } from "./drafts.js";
import { Editor } from "./editor.js";
import { jsonContent, transitionField, variablesForm } from "./variables.js";

export function startInstance({ name: process, operations }) {
  const { schema, example } = operations.find(({ name }) => name === "start");
  const canPark = schema.additionalProperties !== false;
  const variables = new DraftedForm({
    subject: ["start", process],
    make: (state) => new Editor({ name: "Variables", schema, example, plain: true }, state),
    options: canPark && h("details", h("summary", "Options"),
      h("label", h("input", { type: "checkbox", name: "parked" }), " Leave its token at the start")),
  });
  dialog({
    title: `Start ${process}`,
    verb: "Start",
    content: variables.node,
    async submit({ parked }) {
      const { instance } = await call("POST", path`v1/processes/${process}/operations/${parked?.checked ? "create" : "start"}`, variables.form.content());
      variables.sent();
      if (instance && can("read")) location.hash = path`#/instances/${instance}`;
      return instance ? `Instance ${instance} has started.` : "No instance has started, and the message is held.";
    },
  });
}

export function signalToken(instance, { token, activity, transitions, detail }) {
  const variables = new DraftedForm({
    subject: ["signal", instance, token ?? detail, activity],
    make: (state) => variablesForm({ state }),
    options: transitionField(transitions),
  });
  dialog({
    title: token ? `Signal token ${token} in ${activity}` : `Give the signal ${detail}`,
    verb: "Signal",
    content: variables.node,
    async submit({ transition }) {
      await call("POST", path`v1/instances/${instance}/signal`, {
        query: token ? { token, transition: transition.value } : { transition: detail },
        ...jsonContent(variables.form.value()),
      });
      variables.sent();
      return "The token has moved on.";
    },
  });
}
