// The actions on the selected rows of a list. Each says first what it will do to which rows, and then what came of it.

import { dialog, explain } from "../lib/dialog.js";
import { element, h } from "../lib/dom.js";
import { count, numeral } from "../lib/format.js";
import { button, labelled } from "../lib/widgets.js";
import { Batch, scopeOf } from "./batch.js";
import { failedGroups, nameList, warnings } from "./outcomes.js";
import { previewDialog } from "./preview.js";
import { RowBatch } from "./rows.js";

function batchOf(kind, action, { rows, scope, parameters, finished }) {
  const shared = { verb: action.verb, done: action.done, noun: kind.noun, nameOf: kind.nameOf, rows };
  if (kind.hasBulkRoute) return new Batch({ ...shared, query: scope.query });
  return new RowBatch({ ...shared, action, address: kind.address, query: parameters, finished });
}

function ask(kind, action, selection, scope) {
  const { rows } = selection;
  const finished = new Set();
  const { name, done, consequence, field } = action;
  const input = field ? element(h("input", { name: field.name })) : null;

  async function preview(job) {
    const typed = input?.value.trim();
    if (field && !typed) return { content: h("p", `Fill in "${field.label}", and press Preview.`) };
    const parameters = field ? { [field.name]: typed } : {};
    const batch = batchOf(kind, action, { rows, scope, parameters, finished });
    const outcomes = await batch.check(rows.map(({ id }) => id), job);
    const ready = outcomes.filter(({ status }) => status === "ready");
    const leftOut = outcomes.filter(({ status }) => status !== "ready");
    const unchanged = outcomes.filter(({ status }) => status === "unchanged");
    const refusals = failedGroups(outcomes, kind.noun, "It is not possible for");
    if (ready.length === 0) return { content: [h("p", `No selected ${kind.noun} can be ${done}.`), refusals] };

    function run(job) {
      selection.clear();
      return batch.run(ready.map(({ id }) => id), job, leftOut);
    }

    const amount = count(ready.length, kind.noun);
    const result = field ? `${done} ${field.preposition} ${typed}` : done;
    return {
      content: [
        h("p", h("strong", `${amount} will be ${result}.`)),
        nameList(ready),
        warnings(ready, kind.noun),
        unchanged.length > 0 && [h("p", `It does not apply to ${numeral(unchanged.length)} of those selected:`), nameList(unchanged)],
        refusals,
      ],
      offer: { verb: action.offer?.(amount) ?? `${name} ${amount}`, run },
    };
  }

  previewDialog({
    title: `${name}: ${count(rows.length, `selected ${kind.noun}`)}`,
    intro: [scopeOf({ ...scope, rows }), h("p", consequence)],
    fields: field && labelled(field.label, input),
    again: field ? "Preview" : "Count again",
    preview,
  });
}

/** A button for the selected rows. It is there even if none is selected, so that the rows below it do not move. */
export function bulkButton(text, selection, open) {
  const props = {
    "aria-label": `${text} selected…`,
    "aria-disabled": selection.isEmpty && "true",
    title: selection.isEmpty && "Select some rows first.",
  };
  async function onclick() {
    try {
      if (!selection.isEmpty) await open();
    } catch (problem) {
      dialog({ title: `${text} failed`, content: explain(problem) });
    }
  }
  return button(`${text}…`, onclick, props);
}

/**
 * Returns the `actions` of a list. The kind is {noun, nameOf, address, hasBulkRoute?}. An action is {name, verb, done,
 * consequence}, and may also have:
 * - `field`, which is {name, label, preposition} for a parameter that the user fills in;
 * - `offer(amount)`, the words on the button that carries it out;
 * - `warning(row, parameters)`, which gives what the user should know of one row first, or throws to leave the row out;
 * - `method`, if that is DELETE;
 * - `failure(answer)`, which gives a reason if the server's answer is no success after all.
 */
export function bulkActions(kind, actions) {
  return (selection, scope) => actions.map((action) => bulkButton(action.name, selection, () => ask(kind, action, selection, scope)));
}
