// The dialog that posts a message.

import { path } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { parse, pretty } from "../lib/json.js";
import { addressee, Sender } from "../lib/sender.js";
import { instanceLink, labelled, verbatim } from "../lib/widgets.js";
import { receiptText } from "../pages/messages.js";
import { DraftedForm } from "./drafts.js";
import { Editor } from "./editor.js";

/** The operation may have a `target`, as a Sender takes it, and an `initial` value with which the form begins. */
export function postMessage(process, operation, plain) {
  const { name, partnerLink, schema, example, initial, target } = operation;
  const converter = { address: path`v1/processes/${process}/operations/${name}/convert`, query: { partnerLink } };
  const message = new DraftedForm({
    subject: ["post", process, partnerLink, name, initial, target?.instance],
    make: (state) => new Editor({ name, schema, example, value: initial, plain, converter }, state),
    options: h("details", h("summary", "Idempotency key"),
      labelled("A message that is posted again with the same key counts once", h("input", { name: "idempotency", pattern: "[ -~]*" }))),
  });
  const sender = new Sender(process, target, message);
  dialog({
    title: `Post ${name} to ${addressee(process, target)}`,
    verb: "Post",
    content: [message.node, sender.node],
    async submit({ idempotency }, signal) {
      const response = await sender.post(operation, message.form.content(), { key: idempotency.value, signal });
      message.sent();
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
