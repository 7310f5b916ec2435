// Why an instance does not go on: its incidents, what it waits for, and the messages that it cannot take.

import { postMessage } from "../forms/post.js";
import { signalToken } from "../forms/tokens.js";
import { path, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clip, count, deadline, numeral, when } from "../lib/format.js";
import { isGraph } from "../lib/language.js";
import { instanceName } from "../lib/names.js";
import { may } from "../lib/session.js";
import { badge, button, fault, keys, panel } from "../lib/widgets.js";
import { expiry, messageActions } from "../pages/messages.js";
import { circumstances, remedies } from "../repair/remedies.js";
import { activityLink, laneLink, subflowLink } from "./links.js";
import { timerActions } from "./timer.js";
import { groupControls } from "./wait_groups.js";

const SHOWN = 4;

const awaited = {
  message: "a message", time: "a time", partner: "a partner's answer", task: "a task",
  lock: "a lock", link: "a link", turn: "its turn", operator: "an operator", signal: "a signal", join: "other tokens",
  condition: "a condition",
};

// An event handler need never fire, and a parent token only waits for its children, so they are the least likely causes.
const isIdle = (wait) => Boolean(wait.handler) || wait.for === "join";

const ENDED_BY_OPERATOR = new Set(["terminated", "cancelled"]);

function failures({ instance: { incidents, openIncidents }, process }) {
  if (incidents.some((incident) => incident.fault)) {
    const what = incidents.every((incident) => incident.fault) ? "fault" : "failure";
    return `It has stopped at ${count(openIncidents, what)}, and will not go on there without an operator.`;
  }
  if (isGraph(process)) return `It has stopped at ${count(openIncidents, "failure")}, and will not go on there without an operator.`;
  return `${count(openIncidents, "call")} failed, and will not be sent again without an operator.`;
}

function diagnosis(context) {
  const { instance } = context;
  const { state, ended, openIncidents, held } = instance;
  if (ended) return [state, h("strong", `The instance has ${ENDED_BY_OPERATOR.has(state) ? "been " : ""}${state}.`), instance.fault && fault(instance.fault)];
  if (instance.incidents?.some((incident) => incident.quarantine)) {
    return ["incident", h("strong", "In quarantine."), " It takes no step until its incident is retried. Its messages wait."];
  }
  if (state === "suspended") return [state, h("strong", "Suspended."), " It takes no step until it is resumed. Its messages and answers wait."];
  if (openIncidents) return ["incident", h("strong", "Stuck."), " ", failures(context)];
  if (instance.cancelling) return ["cancelling", h("strong", "Cancelling."), " It ends once its handlers have finished."];
  const waits = context.waitGroups.filter((group) => !group.handler);
  const kinds = new Set((waits.every(isIdle) ? waits : waits.filter((wait) => !isIdle(wait))).map((wait) => awaited[wait.for] ?? wait.for));
  if (kinds.size === 0) return [state, h("strong", "Running.")];
  return [held?.length ? "held" : state, h("strong", "Waiting"), ` for ${new Intl.ListFormat("en").format(kinds)}.`,
    held?.length > 0 && " It holds messages that no activity takes."];
}

export function verdict(context) {
  const [state, ...text] = diagnosis(context);
  return h("div.verdict", { "data-state": state, role: "status" }, text);
}

export const causes = (context) => [incidents(context), waiting(context), heldMessages(context)];

const seeAll = (section, { id }) => h("a", { href: withQuery(`#/${section}`, { instance: id }) }, "See all");

function incidents(context) {
  const { instance } = context;
  return instance.incidents?.length > 0 && panel("Incidents", { tools: instance.openIncidents > SHOWN && seeAll("incidents", instance) },
    h("ul.rows", instance.incidents.slice(0, SHOWN).map((incident) => h("li", { key: incident.id },
      h("div",
        h("p", activityLink(context, incident), " ", laneLink(context, incident.handler), " ",
          h("span.muted", `${circumstances(incident)}, `, when(incident.since))),
        h("p.cause", incident.cause)),
      remedies(incident)))));
}

/** Posts the message that a wait is for, with its correlation values filled in. */
function postButton({ instance, process }, group, wait) {
  const operation = process.operations.find(({ name, partnerLink }) => name === group.operation && partnerLink === group.partnerLink);
  if (!operation || !may(operation, "send")) return null;
  const target = { instance: instance.id, name: instanceName(instance) };
  const prefilled = { ...operation, target, example: wait.example ?? operation.example, initial: wait.keyValues };
  const label = wait.lane > 0 ? `Post ${operation.name} for #${wait.lane}` : `Post ${operation.name}`;
  return button("Post…", () => postMessage(instance.process, prefilled, isGraph(process)), { "aria-label": label });
}

const dueTime = ({ detail, due }) => due && [detail ? ", due " : "due ", deadline(due)];

function waitDetail(context, wait) {
  const detail = wait.for === "task" && wait.detail
    ? h("a", { href: path`#/tasks/${wait.detail}` }, "Open the task")
    : clip(wait.detail ?? "", 300);
  const signal = may(wait, "signal")
    && button("Signal…", () => signalToken(context.instance.id, wait, instanceName(context.instance)), { "aria-label": `Signal ${wait.token ?? wait.detail}` });
  const timer = wait.timer && timerActions(context.instance, wait);
  return h("p.muted", laneLink(context, wait.lane), " ", detail, subflowLink(wait), dueTime(wait), signal && [" ", signal],
    timer && [" ", timer]);
}

function groupHeading(context, group) {
  const state = `${group.handler ? "ready for" : "waits for"} ${awaited[group.for] ?? group.for}`;
  return h("p", activityLink(context, group), " ", badge(group.for, state),
    group.count > 1 && h("span.muted", ` ${numeral(group.count)} times`),
    group.selfSent && h("span.muted", " The process sends this itself."));
}

/** The key keeps a button with its lane when the lanes above it stop waiting. */
function waitRows(context, group) {
  const byLane = Map.groupBy(group.waits, (wait) => wait.lane);
  return [...byLane.values()].flatMap((waits) => waits.map((wait, i) =>
    h("div.wait", { key: `${wait.lane} ${i}` }, waitDetail(context, wait), postButton(context, group, wait))));
}

/** A row for each activity, however many handler instances wait in it. The server puts the likeliest causes first. */
function waiting(context) {
  const rows = context.waitGroups.map((group) =>
    h("li", { key: group.id }, h("div", groupHeading(context, group), waitRows(context, group), groupControls(group))));
  return rows.length > 0 && panel("Waiting", {}, h("ul.rows", rows));
}

function heldMessages({ instance }) {
  return instance.held?.length > 0 && panel("Held messages", { tools: instance.held.length > SHOWN && seeAll("messages", instance) },
    h("ul.rows", instance.held.slice(0, SHOWN).map((message) => h("li", { key: message.id },
      h("div",
        h("p", h("strong", message.operation), " ", keys(message.keys)),
        h("p", message.reason),
        h("p.muted", "came ", when(message.since), message.expires && ", ", expiry(message))),
      messageActions(message)))));
}
