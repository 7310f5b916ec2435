// Sums up what an action has done to some instances, or would do.

import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, numeral } from "../lib/format.js";
import { can } from "../lib/session.js";

const SHOWN = 10;
const NAMED = 1000;

const largestFirst = (groups) => [...groups.values()].sort((a, b) => b.length - a.length);

const withStatus = (outcomes, wanted) => outcomes.filter(({ status }) => status === wanted);

// It opens in a tab of its own, since leaving the page would close the dialog with its plan.
function link({ instance, name = instance }) {
  return instance && can("read") ? h("a", { href: path`#/instances/${instance}`, target: "_blank", rel: "opener" }, name) : name;
}

const examples = (group) => [group.length > 1 ? ", such as " : ": ", link(group[0])];

/** Names the rows of some outcomes, in a box that scrolls. */
export const nameList = (outcomes) => h("ul.names", { tabindex: 0 },
  outcomes.slice(0, NAMED).map((outcome) => h("li", link(outcome))),
  outcomes.length > NAMED && h("li.muted", `And ${numeral(outcomes.length - NAMED)} more.`));

function firstOf(groups, describe) {
  return [groups.slice(0, SHOWN).map(describe), groups.length > SHOWN && h("p.muted", `And ${count(groups.length - SHOWN, "smaller group")}.`)];
}

/** Lists what stands in the way of one move. */
export const hindrances = ({ obstacles = [], questions = [] }) => h("ul.findings",
  obstacles.map((text) => h("li", `Obstacle: ${text}`)),
  questions.map(({ id }) => h("li", `Open question: ${id}`)));

export const unusedAnswer = (id) => h("p.warning", `The answer to "${id}" is not needed.`);

function blockedGroups(outcomes) {
  const cause = ({ move }) => JSON.stringify([move.from, move.questions, move.obstacles]);
  return firstOf(largestFirst(Map.groupBy(withStatus(outcomes, "blocked"), cause)), (group) => h("div.problem",
    h("p", `${count(group.length, "instance")} of version ${group[0].move.from} cannot be moved yet`, examples(group)),
    hindrances(group[0].move)));
}

/** Names the rows that have failed, by their reasons. `lead` are the words before their number. */
export function failedGroups(outcomes, noun, lead = "It failed for") {
  // A reason may name its row, which must not put each into a group of its own.
  const cause = ({ id, instance, reason }) => reason.replaceAll(id, "…").replaceAll(instance ?? id, "…");
  return largestFirst(Map.groupBy(withStatus(outcomes, "failed"), cause)).map((group) => h("div.problem",
    h("p", `${lead} ${count(group.length, noun)}: ${group.length > 1 ? cause(group[0]) : group[0].reason}`),
    nameList(group)));
}

/** Gives each warning once, with the number of rows that it is for. */
export function warnings(outcomes, noun) {
  const texts = outcomes.filter(({ status }) => status !== "blocked").flatMap(({ move, warning }) => move?.warnings ?? warning ?? []);
  return largestFirst(Map.groupBy(texts, (text) => text)).map((same) => h("p.warning", `Warning for ${count(same.length, noun)}: ${same[0]}`));
}

/** An answer that no instance has asked for may be misspelt. */
function unusedAnswers(outcomes) {
  const reports = outcomes.flatMap(({ move }) => move ?? []);
  const unusedByAll = (id) => reports.every((report) => report.unusedAnswers?.includes(id));
  return reports[0]?.unusedAnswers?.filter(unusedByAll).map(unusedAnswer);
}

/** `done` is what becomes of each instance, such as "suspended". */
export function summary(outcomes, done, noun = "instance") {
  const line = (selector, status, text) => {
    const { length } = withStatus(outcomes, status);
    return length > 0 && h(selector, `${count(length, noun)} ${text}.`);
  };
  return [
    line("p.success", "done", done),
    line("p.success", "ready", `can be ${done}`),
    line("p", "unchanged", "did not need it, did not allow it, or no longer matched"),
    warnings(outcomes, noun),
    blockedGroups(outcomes),
    failedGroups(outcomes, noun),
    unusedAnswers(outcomes),
  ];
}

export const progress = (done, total, text) => h("div.progress",
  h("progress", { value: done, max: total, "aria-label": "Progress" }),
  h("p", `${numeral(done)} of ${numeral(total)} ${text}.`));
