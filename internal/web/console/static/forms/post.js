// The dialog that posts a message.

import { path, request } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { parse, pretty } from "../lib/json.js";
import { instanceLink, labelled, verbatim } from "../lib/widgets.js";
import { receiptText } from "../pages/messages.js";
import { DraftedForm } from "./drafts.js";
import { Editor } from "./editor.js";

/** The form begins with the operation's `initial`, if it has that. */
export function postMessage(process, { name, partnerLink, schema, example, initial }, plain) {
  const converter = { address: path`v1/processes/${process}/operations/${name}/convert`, query: { partnerLink } };
  const message = new DraftedForm({
    subject: ["post", process, partnerLink, name, initial],
    make: (state) => new Editor({ name, schema, example, value: initial, plain, converter }, state),
    options: h("details", h("summary", "Idempotency key"),
      labelled("A message that is posted again with the same key counts once", h("input", { name: "idempotency", pattern: "[ -~]*" }))),
  });
  dialog({
    title: `Post ${name} to ${process}`,
    verb: "Post",
    content: message.node,
    async submit({ idempotency }, signal) {
      const response = await request("POST", path`v1/processes/${process}/operations/${name}`, {
        ...message.form.content(),
        query: { partnerLink },
        headers: idempotency.value ? { "Idempotency-Key": idempotency.value } : {},
        signal,
      });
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
