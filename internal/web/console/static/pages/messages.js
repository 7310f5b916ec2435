// The list of held messages and dead letters, and what can be done with one.

import { call, get, path } from "../lib/api.js";
import { action, confirmed, dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { clip, when } from "../lib/format.js";
import { listPage, MATCH, matching } from "../lib/list.js";
import { may, me } from "../lib/session.js";
import { badge, instanceLink, keys, processLink, verbatim } from "../lib/widgets.js";
import { bulkActions } from "../repair/bulk.js";

export function receiptText({ status, deadLetter }) {
  if (deadLetter) return "No instance will take the message, so it is a dead letter.";
  return status === "held" ? "The message is held until an activity takes it." : "The message was delivered.";
}

export function messageActions(message) {
  const { id, operation, process, revision } = message;
  const name = clip([operation, "for", process, ...message.keys].join(" "), 160);
  const address = path`v1/messages/${id}`;
  return h("div.actions",
    action("Show", async () => dialog({ title: `Message ${name}`, content: verbatim((await get(address)).xml ?? "") })),
    may(message, "resend") && action("Send again", () => call("POST", `${address}/resend`, { revision }).then(receiptText)),
    may(message, "drop") && confirmed("Drop", `Drop the message ${name}?`, "It is deleted, and no instance will get it. A caller who waits for its reply gets a fault.",
      () => call("DELETE", address, { revision }).then(() => "The message is dropped.")));
}

export const expiry = ({ expires, deadLetter }) => expires && [deadLetter ? "deleted " : "a dead letter ", when(expires)];

const KIND = {
  noun: "message",
  nameOf: (m) => `${m.process} ${m.operation} ${clip(m.keys?.join(" ") || m.id, 120)}`,
  address: "v1/messages",
};

const actions = bulkActions(KIND, [
  {
    name: "Send again",
    verb: "resend",
    done: "sent again",
    consequence: "Dead letters are sent again, the oldest first. Each goes to the instance that has its key now, or is held for one.",
    offer: (amount) => `Send ${amount} again`,
    failure: (receipt) => receipt.deadLetter && receiptText(receipt),
  },
  { name: "Drop", verb: "drop", method: "DELETE", done: "dropped", consequence: "A dropped message is deleted, and no instance will get it." },
]);

export const messagesPage = () => listPage({
  ...KIND,
  title: "Held messages and dead letters",
  filters: [
    { name: "key", label: "Correlation value" },
    MATCH,
    { name: "state", label: "State", options: { held: "held", dead: "dead letter" } },
    { name: "instance", label: "Instance" },
  ],
  query: matching,
  actions: may(me, "bulk") && actions,
  nothing: "No message matches.",
  columns: {
    Message: (m) => [m.operation, h("div", processLink(m.process))],
    State: (m) => (m.deadLetter ? badge("dead", "dead letter") : badge("held")),
    Keys: (m) => keys(m.keys),
    Reason: (m) => [m.reason, m.instance && h("div", instanceLink(m.instance))],
    Since: (m) => [when(m.since), h("div.muted", expiry(m))],
    Actions: messageActions,
  },
});
