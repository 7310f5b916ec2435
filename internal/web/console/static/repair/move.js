// The dialogs that move one instance, or many, to another version.

import { jsonContent } from "../forms/variables.js";
import { call, path } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { element, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { instanceName } from "../lib/names.js";
import { currentOf, versionsOf } from "../lib/versions.js";
import { facts, labelled } from "../lib/widgets.js";
import { Batch, scopeOf } from "./batch.js";
import { hindrances, nameList, summary, unusedAnswer } from "./outcomes.js";
import { PlanForm } from "./plan.js";
import { previewDialog } from "./preview.js";

const CONSEQUENCE = "An instance keeps its id and history, and goes on in the other version from where it is. One that cannot be moved stays as it is.";

/** `preview({to, plan, ask}, job)` is as for previewDialog, and hands the open questions to `ask`. */
async function moveDialog({ title, intro, process, from, preview }) {
  const versions = (await versionsOf(process)).filter(({ version }) => version !== from);
  if (versions.length === 0) return dialog({ title, content: h("p", `${process} has no other version. Deploy one first.`) });
  const proposed = currentOf(versions) ?? versions[0];
  const target = element(h("select", versions.map((p) => h("option", { value: p.version, selected: p === proposed }, `${p.version} (${p.state})`))));
  const form = new PlanForm();
  previewDialog({
    title,
    intro: [intro, h("p.muted", CONSEQUENCE)],
    fields: [labelled("To version", target), form.node],
    again: "Preview",
    preview: async (job) => preview({ to: target.value, plan: form.value(), ask: (questions) => form.ask(questions) }, job),
  });
}

export function moveInstance(instance) {
  const { id, process, version } = instance;
  async function preview({ to, plan, ask }) {
    const post = (dryRun, revision) => call("POST", path`v1/instances/${id}/move`, { query: { to, dryRun }, ...jsonContent(plan), revision });
    const report = await post(true);

    async function run() {
      await post(false, report.revision);
      return { notice: `${instanceName(instance)} is moved to version ${to}.` };
    }

    ask(report.questions ?? []);
    if (report.from === report.to) return { content: h("p", `The instance is already on version ${to}.`) };
    const blocked = Boolean(report.questions || report.obstacles);
    return {
      content: [
        blocked
          ? h("div.problem", h("p", "The instance cannot be moved yet."), hindrances(report))
          : h("p.success", `The instance can be moved from version ${report.from} to ${to}.`),
        report.warnings?.map((text) => h("p.warning", `Warning: ${text}`)),
        report.unusedAnswers?.map(unusedAnswer),
      ],
      offer: !blocked && { verb: `Move to version ${to}`, run },
    };
  }
  return moveDialog({ title: `Move ${instanceName(instance)}`, intro: facts({ Process: process, Version: String(version) }), process, from: version, preview });
}

/** The selection is {query, labels, rows?}, as a list gives it. */
export function moveInstances(selection) {
  const { query } = selection;
  const title = `Move the ${selection.rows ? "selected" : "matching"} instances`;
  if (!query.process) return dialog({ title, content: h("p", "Select instances of only one process, because each has its own versions.") });

  async function preview({ to, plan, ask }, job) {
    const done = `moved to version ${to}`;
    const batch = new Batch({ verb: "move", query: { ...query, to }, plan, done, rows: selection.rows });
    const outcomes = await batch.check(await batch.list(job), job);
    ask(outcomes.flatMap(({ move }) => move?.questions ?? []));
    if (outcomes.length === 0) return { content: batch.nothingToDo };
    const ready = outcomes.filter(({ status }) => status === "ready").map(({ instance }) => instance);
    const leftOut = outcomes.filter(({ status }) => status !== "ready");
    return {
      content: [summary(outcomes, done), ready.length > 0 && nameList(outcomes.filter(({ status }) => status === "ready"))],
      offer: ready.length > 0 && { verb: `Move ${count(ready.length, "instance")}`, run: (job) => batch.run(ready, job, leftOut) },
    };
  }
  return moveDialog({ title, intro: scopeOf(selection), process: query.process, from: Number(query.version), preview });
}
