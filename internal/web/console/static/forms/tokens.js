// The dialogs that make a token and move one on.

import { call, path } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { Sender } from "../lib/sender.js";
import { can } from "../lib/session.js";
import { DraftedForm } from "./drafts.js";
import { Editor } from "./editor.js";
import { jsonContent, transitionField, variablesForm } from "./variables.js";

export function startInstance({ name: process, version, operations }) {
  const { schema, example } = operations.find(({ name }) => name === "start");
  const canPark = schema.additionalProperties !== false;
  const variables = new DraftedForm({
    subject: ["start", process],
    make: (state) => new Editor({ name: "Variables", schema, example, plain: true }, state),
    options: canPark && h("details", h("summary", "Options"),
      h("label", h("input", { type: "checkbox", name: "parked" }), " Leave its token at the start")),
  });
  const sender = new Sender(process, { version }, variables);
  dialog({
    title: `Start ${process}`,
    verb: "Start",
    content: variables.node,
    async submit({ parked }) {
      const operation = operations.find(({ name }) => name === (parked?.checked ? "create" : "start"));
      const response = await sender.post(operation, variables.form.content());
      variables.sent();
      const { instance } = await response.json();
      if (instance && can("read")) location.hash = path`#/instances/${instance}`;
      return instance ? `Instance ${instance} has started.` : "No instance has started, and the message is held.";
    },
  });
}

export function signalToken(instance, { token, activity, transitions, detail, revision }, name = instance) {
  const variables = new DraftedForm({
    subject: ["signal", instance, token ?? detail, activity],
    make: (state) => variablesForm({ state }),
    options: transitionField(transitions),
  });
  dialog({
    title: token ? `Signal token ${token} in ${activity} of ${name}` : `Give ${name} the signal ${detail}`,
    verb: "Signal",
    content: variables.node,
    async submit({ transition }) {
      await call("POST", path`v1/instances/${instance}/signal`, {
        query: token ? { token, transition: transition.value } : { transition: detail },
        ...jsonContent(variables.form.value()),
        revision,
      });
      variables.sent();
      return "The token has moved on.";
    },
  });
}
