// The private variables of one lane beside the shared ones, and the dialog that shows or sets one.

import { DraftedForm } from "../forms/drafts.js";
import { Editor } from "../forms/editor.js";
import { call, get, path } from "../lib/api.js";
import { action, dialog } from "../lib/dialog.js";
import { element, h, render } from "../lib/dom.js";
import { clip } from "../lib/format.js";
import { pretty } from "../lib/json.js";
import { isGraph } from "../lib/language.js";
import { instanceName } from "../lib/names.js";
import { may } from "../lib/session.js";
import { empty, panel, verbatim } from "../lib/widgets.js";

const isSet = ({ value, xml, beginning }) => value !== null || Boolean(xml || beginning);

function show({ name, value, xml }) {
  dialog({ title: `Variable ${name}`, content: [verbatim(pretty(value)), xml && verbatim(xml)] });
}

/** The page has only the beginning of a long variable. */
async function showWhole({ instance }, handler, variable) {
  if (!variable.beginning) return show(variable);
  const whole = await get(path`v1/instances/${instance.id}`, { cursor: handler > 0 && String(handler - 1), limit: 1 });
  const owner = handler > 0 ? whole.handlers.find(({ number }) => number === handler) : whole;
  const found = owner?.variables.find(({ name, scope }) => name === variable.name && scope === variable.scope);
  if (!found) throw new Error("Its scope has ended.");
  show(found);
}

async function edit({ instance, process }, handler, { name, scope }) {
  const address = path`v1/instances/${instance.id}/variables/${name}`;
  const { value, xml, revision, scope: found } = await get(address, { handler });
  if (found !== scope) throw new Error(`It is hidden by the variable ${name} of ${found}, and cannot be set while that lives.`);
  const plain = isGraph(process);
  const converter = { address: `${address}/convert`, query: { handler } };
  // A variable of BPEL that is not set begins as an example.
  const start = plain || isSet({ value, xml }) ? { json: value, xml } : await call("POST", converter.address, converter);
  const text = new DraftedForm({
    subject: ["variable", instance.id, handler, name],
    make: (state) => new Editor({ name, value: start.json, xml: start.xml, plain, converter }, state),
    basis: pretty(value),
  });
  const conflict = element(h("div.remark"));

  // The user can overwrite a newer value only by ticking the box below it, which holds that value's revision.
  async function showNewer() {
    const newer = await get(address, { handler });
    if (newer.revision === revision || newer.scope !== scope) return;
    render(conflict, h("div.warning.stack", { key: newer.revision },
      h("p", `${name} has changed since you began to edit it. It is now:`),
      verbatim(pretty(newer.value)),
      h("label", h("input", { type: "checkbox", name: "overwritten", value: newer.revision }), " Overwrite this newer value")));
  }

  dialog({
    title: `Set ${name}${handler ? ` of #${handler}` : ""} in ${instanceName(instance)}`,
    verb: "Set",
    content: [text.node, conflict],
    async submit({ overwritten }) {
      const seen = overwritten?.checked ? overwritten.value : revision;
      try {
        await call("PUT", address, { query: { handler }, ...text.form.content(), revision: seen });
      } catch (problem) {
        if (problem.status === 409) await showNewer();
        throw problem;
      }
      text.sent();
      return `${name} is set.`;
    },
  });
}

function list(context, handler, variables) {
  const { process } = context;
  if (!variables?.length) return empty("None.");
  const named = Map.groupBy(variables, ({ name }) => name);
  return h("ul.variables", variables.map((variable, i) => {
    const { name, scope, value } = variable;
    const alone = named.get(name).length === 1;
    return h("li", { key: alone ? name : `${name} ${i}` },
      h("span", { title: scope }, name, !alone && h("small", ` in ${scope}`)),
      isSet(variable) ? h("code", clip(variable.beginning ?? pretty(value), 300).replace(/\n */g, " ")) : h("span.muted", isGraph(process) ? "null" : "not set"),
      may(variable, "set")
        ? action("Edit", () => edit(context, handler, variable), { class: "link", "aria-label": `Edit ${name}` })
        : isSet(variable) && action("Show", () => showWhole(context, handler, variable), { class: "link", "aria-label": `Show ${name}` }));
  }));
}

export function variablesPanels(context, lane) {
  const { instance, words } = context;
  const live = lane?.live;
  return [
    lane?.handler > 0 && panel(`Private to #${lane.handler}`, { key: lane.handler },
      live ? list(context, live.number, live.variables) : empty("It has ended, and its variables are gone.")),
    panel(words.shared, {}, list(context, 0, instance.variables)),
  ];
}
