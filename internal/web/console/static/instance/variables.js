// The private variables of one lane beside the shared ones, and the dialog that shows or sets one.

import { editor } from "../forms/editor.js";
import { call, get, path } from "../lib/api.js";
import { action, dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { clip } from "../lib/format.js";
import { pretty } from "../lib/json.js";
import { isGraph } from "../lib/language.js";
import { can } from "../lib/session.js";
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
  const { value, xml, scope: found } = await get(address, { handler });
  if (found !== scope) throw new Error(`It is hidden by the variable ${name} of ${found}, and cannot be set while that lives.`);
  const text = editor({ name, example: value, xml, plain: isGraph(process) });
  dialog({
    title: `Set ${name}${handler ? ` of #${handler}` : ""}`,
    verb: "Set",
    content: text.node,
    submit: () => call("PUT", address, { query: { handler }, ...text.content() }).then(() => `${name} is set.`),
  });
}

function list(context, handler, variables) {
  const { instance, process } = context;
  if (!variables?.length) return empty("None.");
  const named = Map.groupBy(variables, ({ name }) => name);
  return h("ul.variables", variables.map((variable, i) => {
    const { name, scope, value } = variable;
    const alone = named.get(name).length === 1;
    const editable = can("admin") && !instance.ended;
    return h("li", { key: alone ? name : `${name} ${i}` },
      h("span", { title: scope }, name, !alone && h("small", ` in ${scope}`)),
      isSet(variable) ? h("code", clip(variable.beginning ?? pretty(value), 300).replace(/\n */g, " ")) : h("span.muted", isGraph(process) ? "null" : "not set"),
      editable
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
