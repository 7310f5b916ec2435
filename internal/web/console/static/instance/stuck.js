// Why an instance does not go on: its incidents, what it waits for, and the messages that it cannot take.

import { postMessage } from "../forms/post.js";
import { signalToken } from "../forms/tokens.js";
import { path, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clip, count, numeral, when } from "../lib/format.js";
import { isGraph } from "../lib/language.js";
import { can } from "../lib/session.js";
import { badge, button, fault, keys, panel } from "../lib/widgets.js";
import { expiry, messageActions } from "../pages/messages.js";
import { circumstances, remedies } from "../repair/remedies.js";
import { activityLink, laneLink } from "./links.js";
import { timerActions } from "./timer.js";

const SHOWN = 4;

const awaited = {
  message: "a message", time: "a time", partner: "a partner's answer", task: "a task",
  lock: "a lock", link: "a link", turn: "its turn", operator: "an operator", signal: "a signal", join: "other tokens",
};

const allWaits = ({ waits, handlers }) =>
  [{ number: 0, waits }, ...handlers].flatMap((owner) => (owner.waits ?? []).map((wait) => ({ ...wait, lane: owner.number })));

// An event handler need never fire, and a parent token only waits for its children, so they are the least likely causes.
const isIdle = (wait) => Boolean(wait.handler) || wait.for === "join";

const ENDED_BY_OPERATOR = new Set(["terminated", "cancelled"]);

function failures({ instance: { incidents, openIncidents }, process }) {
  if (incidents.some((incident) => incident.fault)) {
    const what = incidents.every((incident) => incident.fault) ? "fault" : "failure";
    return `It has stopped at ${count(openIncidents, what)}, and will not go on there without an operator.`;
  }
  if (isGraph(process)) return `${count(openIncidents, "action")} failed, and will not run again without an operator.`;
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
  const waits = allWaits(instance).filter((wait) => !wait.handler);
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

function waitDetail(context, wait) {
  const detail = wait.for === "task" && wait.detail
    ? h("a", { href: path`#/tasks/${wait.detail}` }, "Open the task")
    : clip(wait.detail ?? "", 300);
  const signal = wait.for === "signal" && can("send") && context.instance.state !== "suspended"
    && button("Signal…", () => signalToken(context.instance.id, wait), { "aria-label": `Signal ${wait.token ?? wait.detail}` });
  const timer = wait.timer && can("admin") && timerActions(context.instance, wait);
  return h("p.muted", laneLink(context, wait.lane), " ", detail, wait.due && [wait.detail ? ", due " : "due ", when(wait.due)], signal && [" ", signal],
    timer && [" ", timer]);
}

/** A row for each activity, however many handler instances wait in it. */
function waiting(context) {
  const { instance, process } = context;
  const groups = [...Map.groupBy(allWaits(instance), (wait) => `${wait.node} ${wait.for}`)];
  const paged = instance.handlerCount > instance.handlers.length;
  groups.sort(([, [a]], [, [b]]) => isIdle(a) - isIdle(b));
  const tools = paged && h("span.muted", `from ${numeral(instance.handlers.length)} of ${count(instance.handlerCount, context.words.live)}`);
  return groups.length > 0 && panel("Waiting", { tools }, h("ul.rows", groups.map(([key, waits]) => {
    const [first] = waits;
    const operations = first.for === "message" && can("send") ? process.operations.filter((o) => o.name === first.detail?.split(/[ ,]/)[0]) : [];
    const state = instance.nodes?.find(({ node }) => node === first.node);
    // Beyond this page of lanes, only the number of the activity's runs is known.
    const more = (paged && state?.[first.handler ? "enabled" : "active"] || waits.length) - Math.min(SHOWN, waits.length);
    return h("li", { key },
      h("div",
        h("p", activityLink(context, first), " ", badge(first.for, `${first.handler ? "ready for" : "waits for"} ${awaited[first.for] ?? first.for}`)),
        waits.slice(0, SHOWN).map((wait) => waitDetail(context, wait)),
        more > 0 && h("p.muted", `and ${numeral(more)} more ${paged ? "in this activity" : "like these"}`)),
      h("div.actions", operations.map((o) => button(operations.length > 1 ? `Post on ${o.partnerLink}…` : "Post…",
        () => postMessage(instance.process, o, isGraph(process)), { "aria-label": `Post ${o.name}` }))));
  })));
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
