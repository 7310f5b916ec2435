// What an operator can do with a whole instance.

import { call, path } from "../lib/api.js";
import { action, confirmed } from "../lib/dialog.js";
import { instanceName } from "../lib/names.js";
import { may } from "../lib/session.js";
import { button } from "../lib/widgets.js";
import { askToTerminate, cancelButton, order } from "../repair/ending.js";
import { moveInstance } from "../repair/move.js";

function deleteButton(instance) {
  const name = instanceName(instance);
  return confirmed("Delete", `Delete ${name}?`, "Its variables and history are deleted, and cannot be brought back.", async () => {
    await call("DELETE", path`v1/instances/${instance.id}`, { revision: instance.revision });
    location.hash = "#/instances";
    return `${name} is deleted.`;
  });
}

// It is one button in both states, so that it keeps the focus.
function suspensionButton(instance) {
  const name = instanceName(instance);
  if (may(instance, "resume")) return action("Resume", order(instance, "resume", `${name} is resumed.`));
  return may(instance, "suspend") && action("Suspend", order(instance, "suspend", `${name} is suspended.`));
}

export const instanceActions = (instance) => [
  suspensionButton(instance),
  may(instance, "move") && action("Move…", () => moveInstance(instance)),
  may(instance, "cancel") && cancelButton(instance),
  may(instance, "terminate") && button("Terminate…", () => askToTerminate(instance)),
  may(instance, "delete") && deleteButton(instance),
];
