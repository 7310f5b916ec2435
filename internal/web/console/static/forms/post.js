// The dialog that posts a message.

import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { parse, pretty } from "../lib/json.js";
import { addressee, Sender } from "../lib/sender.js";
import { instanceLink, labelled, verbatim } from "../lib/widgets.js";
import { receiptText } from "../pages/messages.js";
import { editor } from "./editor.js";

/** The operation may have a `target`, as a Sender takes it. */
export function postMessage(process, operation, plain) {
  const { name, schema, example, target } = operation;
  const sender = new Sender(process, target);
  const message = editor({ name, schema, example, plain });
  dialog({
    title: `Post ${name} to ${addressee(process, target)}`,
    verb: "Post",
    content: [
      message.node,
      h("details", h("summary", "Idempotency key"),
        labelled("A message that is posted again with the same key counts once", h("input", { name: "idempotency", pattern: "[ -~]*" }))),
      sender.node,
    ],
    async submit({ idempotency }, signal) {
      const response = await sender.post(operation, message.content(), { key: idempotency.value, signal });
      const text = await response.text();
      if (response.status === 202) {
        const receipt = parse(text);
        return h("p.success", receiptText(receipt), receipt.instance && [" Instance ", instanceLink(receipt.instance)]);
      }
      const isJSON = response.headers.get("Content-Type").includes("json");
      return h("div.success", h("p", "The process replied:"), verbatim(isJSON ? pretty(parse(text)) : text));
    },
  });
}
