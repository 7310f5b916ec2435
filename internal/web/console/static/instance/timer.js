// Fires the timer of a wait, or gives it another time.

import { call, path } from "../lib/api.js";
import { confirmed, dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { instant, stamp } from "../lib/format.js";
import { instanceName } from "../lib/names.js";
import { may } from "../lib/session.js";
import { button, labelled } from "../lib/widgets.js";

export function timerActions(instance, wait) {
  const { revision } = wait;
  const address = path`v1/timers/${wait.timer}`;
  const timer = `the timer of ${wait.activity}${wait.lane ? ` in #${wait.lane}` : ""} of ${instanceName(instance)}`;
  const moment = instance.state === "suspended" ? "once the instance is resumed" : "now";
  const effect = wait.for === "partner" ? "The call is sent again" : "The process goes on as if that time had come";

  const fire = () => call("POST", `${address}/fire`, { revision }).then(() => `The timer fires ${moment}.`);

  const reschedule = () => dialog({
    title: `Reschedule ${timer}`,
    verb: "Reschedule",
    content: [
      labelled("Due", h("input", { name: "due", type: "datetime-local", step: 1, required: true, value: stamp(wait.due).replace(" ", "T") })),
      h("p.muted", `This is the time in ${Intl.DateTimeFormat().resolvedOptions().timeZone}. One that has passed fires the timer ${moment}.`),
    ],
    async submit({ due }) {
      await call("POST", `${address}/set`, { query: { due: instant(due.value) }, revision });
      return `The timer is due at ${stamp(due.value)}.`;
    },
  });

  return h("span.actions",
    may(wait, "fire") && confirmed("Fire now", `Fire ${timer}?`, `It is due at ${stamp(wait.due)}, and fires ${moment} instead. ${effect}.`, fire),
    may(wait, "set") && button("Reschedule…", reschedule));
}
