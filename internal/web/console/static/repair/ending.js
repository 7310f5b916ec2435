// The two ways to end an instance, and how they differ.

import { call, path } from "../lib/api.js";
import { confirmed, dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { instanceName } from "../lib/names.js";

export const CANCELLING = "Cancelling ends an instance and its sub-processes in order. "
  + "In BPEL its termination handlers run and its completed work is compensated, which may call partners. "
  + "In jPDL its process-end actions run. A suspended instance is resumed for that. "
  + "Terminating would end it at once, and undo nothing.";

export const TERMINATING = "Terminating ends an instance and its sub-processes at once, and for good. No handler runs, and nothing is compensated. "
  + "Cancelling would let its handlers run first.";

/** Returns the function that gives an instance an order, if it is still as it was shown, and then returns the notice. */
export const order = ({ id, revision }, verb, notice) => async () => {
  await call("POST", path`v1/instances/${id}/${verb}`, { revision });
  return notice;
};

// In a dialog, a button that said only "Cancel" would read as the way out.
export function cancelButton(instance) {
  const name = instanceName(instance);
  return confirmed("Cancel instance", `Cancel ${name}?`, CANCELLING, order(instance, "cancel", `${name} is being cancelled.`));
}

export function askToTerminate(instance) {
  const name = instanceName(instance);
  const submit = order(instance, "terminate", `${name} is terminated.`);
  dialog({ title: `Terminate ${name}?`, content: h("p", TERMINATING), verb: "Terminate", danger: true, submit });
}
