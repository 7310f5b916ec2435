// The dialogs that make a token and move one on.

import { call, path } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { Sender } from "../lib/sender.js";
import { can } from "../lib/session.js";
import { jsonContent, transitionField, variablesForm } from "./variables.js";

export function startInstance({ name: process, version, operations }) {
  const sender = new Sender(process, { version });
  const { properties = {}, additionalProperties } = operations.find(({ name }) => name === "start").schema;
  const open = additionalProperties !== false;
  const variables = variablesForm({ names: Object.keys(properties), schemas: properties, open });
  dialog({
    title: `Start ${process}`,
    verb: "Start",
    content: [variables.node, open && h("label", h("input", { type: "checkbox", name: "parked" }), " Leave its token at the start")],
    async submit({ parked }) {
      const operation = operations.find(({ name }) => name === (parked?.checked ? "create" : "start"));
      const response = await sender.post(operation, jsonContent(variables.value()));
      const { instance } = await response.json();
      if (instance && can("read")) location.hash = path`#/instances/${instance}`;
      return instance ? `Instance ${instance} has started.` : "No instance has started, and the message is held.";
    },
  });
}

export function signalToken(instance, { token, activity, transitions, detail, revision }, name = instance) {
  const variables = variablesForm();
  dialog({
    title: token ? `Signal token ${token} in ${activity} of ${name}` : `Give ${name} the signal ${detail}`,
    verb: "Signal",
    content: [transitionField(transitions), variables.node],
    submit: ({ transition }) => call("POST", path`v1/instances/${instance}/signal`, {
      query: token ? { token, transition: transition.value } : { transition: detail },
      ...jsonContent(variables.value()),
      revision,
    }).then(() => "The token has moved on."),
  });
}
