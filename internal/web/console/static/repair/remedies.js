// What an operator can do about an incident, in the words that fit its kind.

import { call, get, path } from "../lib/api.js";
import { action, confirmed } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { instanceName } from "../lib/names.js";
import { may } from "../lib/session.js";
import { askToTerminate } from "./ending.js";

const callTexts = (partner) => ({
  retried: `The call to ${partner} is being sent again.`,
  fault: "It throws partnerFailure. If no fault handler catches that, the instance ends.",
  skip: "The process goes on without an answer.",
  skipped: "The call is skipped.",
});
const ACTION_TEXTS = {
  retried: "The action runs again.",
  fault: "If no exception handler catches the failure, the instance ends.",
  skip: "The process goes on without it.",
  skipped: "The action is skipped.",
};
const TASK_TEXTS = {
  retried: "The task is open again.",
  fault: ACTION_TEXTS.fault,
  skip: "The process goes on as if the task had been completed without any input. In jPDL it takes the default transition, "
    + "which may be the one that approves. To let somebody decide, choose Retry.",
  skipped: "The task is skipped.",
};

const localName = (name) => name.replace(/^\{.*\}/, "");

const resolve = ({ id, revision }, remedy, notice) => () => call("POST", path`v1/incidents/${id}/${remedy}`, { revision }).then(() => notice);

/** Names the variables that a skip leaves unset, where the server knows them. */
function skipWarning({ sets, handler }) {
  if (!sets) return "If later steps read what it would have set, set those variables first.";
  const names = new Intl.ListFormat("en").format(sets) + (handler ? ` of #${handler}` : "");
  return `Set ${names} first, with Edit on the instance's page. A later step that reads a variable which is not set gets a fault, `
    + "and unless the process handles that, the whole instance ends.";
}

/** Says in a few words what has failed. */
export function circumstances({ quarantine, fault, partner, operation, attempts }) {
  if (quarantine) return "the whole instance";
  if (fault) return `stopped at the fault ${localName(fault)}`;
  return (operation ? `${partner}.${operation}, ` : "") + count(attempts, "attempt");
}

async function terminateInQuarantine(incident) {
  const instance = await get(path`v1/instances/${incident.instance}`, { limit: 1 });
  const isAsShown = instance.incidents.some(({ revision }) => revision === incident.revision);
  if (!isAsShown) throw new Error(`Nothing was done, because this quarantine of ${instanceName(incident)} has ended.`);
  askToTerminate(instance);
}

const quarantineRemedies = (incident) => may(incident, "retry") && [
  action("Retry", resolve(incident, "retry", `${instanceName(incident)} runs again.`), { class: "primary" }),
  action("Terminate…", () => terminateInQuarantine(incident)),
];

function faultRemedies(incident) {
  const { activity } = incident;
  const instance = instanceName(incident);
  const fault = localName(incident.fault);
  return [
    may(incident, "retry") && confirmed("Retry activity", `Retry ${activity} in ${instance}?`,
      "Only the part of the activity that failed is repeated, so first set the variables or move the instance to a corrected version. "
        + "If the fault came from a partner, the partner gets a new call.",
      resolve(incident, "retry", "The activity runs again.")),
    may(incident, "fault") && confirmed("Throw fault", `Throw ${fault} in ${instance}?`,
      "The fault goes on as if the instance had not stopped. Unless a handler catches it, "
        + "what runs is terminated, what has completed is compensated, and the instance ends as faulted.",
      resolve(incident, "fault", "The fault is thrown.")),
    may(incident, "skip") && confirmed("Skip activity", `Skip ${activity} in ${instance}?`,
      `The fault ${fault} is dropped, and the process goes on without the part of the activity that failed. `
        + `A link's condition counts as false, and a message that does not fit is refused. ${skipWarning(incident)}`,
      resolve(incident, "skip", "The activity is skipped.")),
  ];
}

// An incident without an operation is at a task or an action of a graph, and not at a call.
function textsOf({ partner, operation, cause }) {
  if (operation) return callTexts(partner);
  return cause.startsWith("taskFailed") ? TASK_TEXTS : ACTION_TEXTS;
}

/** Says what a skip does to one incident among many. It leaves out the handler instance, so that alike incidents share the text. */
export function skipConsequence(incident) {
  const isTask = !incident.fault && textsOf(incident) === TASK_TEXTS;
  if (isTask) return TASK_TEXTS.skip;
  return incident.sets && skipWarning({ sets: incident.sets });
}

function failureRemedies(incident) {
  const texts = textsOf(incident);
  const where = `${incident.activity} in ${instanceName(incident)}`;
  return [
    may(incident, "retry") && action("Retry", resolve(incident, "retry", texts.retried), { class: "primary" }),
    may(incident, "fault") && confirmed("Fault", `Fail ${where}?`, texts.fault, resolve(incident, "fault", "The fault is thrown.")),
    may(incident, "skip") && confirmed("Skip", `Skip ${where}?`, `${texts.skip} ${skipWarning(incident)}`, resolve(incident, "skip", texts.skipped)),
  ];
}

function remediesOf(incident) {
  if (incident.quarantine) return quarantineRemedies(incident);
  return incident.fault ? faultRemedies(incident) : failureRemedies(incident);
}

export const remedies = (incident) => incident.actions && h("div.actions", remediesOf(incident));
