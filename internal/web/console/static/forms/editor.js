// Edits one value, in a generated form or as JSON or XML.

import { element, h, render } from "../lib/dom.js";
import { parse, pretty } from "../lib/json.js";
import { button } from "../lib/widgets.js";
import { schemaForm } from "./schema.js";

/**
 * Returns {node, content}; content() gives the request's body and type. The form needs a schema. The JSON starts
 * as `example`. What is in the form goes into the JSON and back, but the XML is apart: only the server can map it.
 * A `plain` value has only the JSON.
 */
export function editor({ name, schema, example, initial, xml = "", plain }) {
  const area = (label, text) => element(h("textarea.code", { "aria-label": label, rows: 12, spellcheck: "false" }, text));
  const texts = { JSON: area(`${name} as JSON`, pretty(example === undefined || (example === null && !plain) ? {} : example)), XML: area(`${name} as XML`, xml) };
  const node = element(h("div.stack"));
  const modes = plain ? ["JSON"] : [...(schema ? ["Form"] : []), "JSON", "XML"];
  let mode = modes[0];
  let form = schema && schemaForm(name, schema, initial);
  let untouched = schema && pretty(form.value());
  let formsJSON = texts.JSON.value; // the last JSON that was not the user's own edit

  const formJSON = () => pretty(form.value()) ?? "{}";

  function choose(next) {
    if (mode === "Form" && pretty(form.value()) !== untouched) texts.JSON.value = formsJSON = formJSON();
    if (next === "Form" && texts.JSON.value !== formsJSON) {
      try {
        form = schemaForm(name, schema, parse(texts.JSON.value));
      } catch (error) {
        mode = "JSON";
        return draw(`The form cannot show this JSON. ${error.message}`);
      }
      formsJSON = texts.JSON.value;
    }
    if (next === "Form") untouched = pretty(form.value());
    mode = next;
    draw();
  }

  function draw(complaint) {
    render(node,
      !plain && h("div.segments", { role: "group", "aria-label": "Format" },
        modes.map((m) => button(m, () => choose(m), { "aria-pressed": String(m === mode) }))),
      mode === "Form" ? form.node : texts[mode],
      complaint && h("p.problem", { role: "alert" }, complaint));
  }

  draw();
  return {
    node,
    content: () => ({
      body: mode === "Form" ? formJSON() : texts[mode].value,
      // The browser sends UTF-8, whatever encoding pasted XML declares.
      type: mode === "XML" ? "application/xml; charset=utf-8" : "application/json",
    }),
  };
}
