// The dialog that posts a message.

import { path, request } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { parse, pretty } from "../lib/json.js";
import { instanceLink, labelled, verbatim } from "../lib/widgets.js";
import { receiptText } from "../pages/messages.js";
import { editor } from "./editor.js";

export function postMessage(process, { name, partnerLink, schema, example, initial }, plain) {
  const message = editor({ name, schema, example, initial, plain });
  dialog({
    title: `Post ${name} to ${process}`,
    verb: "Post",
    content: [
      message.node,
      h("details", h("summary", "Idempotency key"),
        labelled("A message that is posted again with the same key counts once", h("input", { name: "idempotency", pattern: "[ -~]*" }))),
    ],
    async submit({ idempotency }, signal) {
      const response = await request("POST", path`v1/processes/${process}/operations/${name}`, {
        ...message.content(),
        query: { partnerLink },
        headers: idempotency.value ? { "Idempotency-Key": idempotency.value } : {},
        signal,
      });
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
