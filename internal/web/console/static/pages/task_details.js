// What a task gives its worker to read.

import { wording } from "../forms/scalar.js";
import { askedNames, shownValue } from "../forms/variables.js";
import { h } from "../lib/dom.js";
import { exactly } from "../lib/format.js";
import { isScalar } from "../lib/json.js";
import { isGraph } from "../lib/language.js";
import { panel } from "../lib/widgets.js";

const definitions = (entries) => h("dl.data", entries.map(([name, content]) => [h("dt", name), h("dd", content)]));

function readable(value) {
  if (value === null) return h("span.muted", "none");
  if (isScalar(value)) return wording(value);
  if (Array.isArray(value)) return h("ol", value.map((item) => h("li", readable(item))));
  return definitions(Object.entries(value).map(([name, field]) => [name, readable(field)]));
}

/** Lists the variables that have a value, in the schema's order. It leaves out those that the form below shows. */
function variables({ input, outputSchema }, hasForm) {
  const schema = outputSchema.properties.variables;
  const schemas = new Map(Object.entries(schema.properties ?? {}));
  const values = new Map(Object.entries(input.variables ?? {}));
  const inForm = hasForm ? askedNames(schema) : [];
  const entries = [];
  for (const name of new Set([...schemas.keys(), ...values.keys()])) {
    const described = schemas.get(name) ?? {};
    const value = shownValue(described, values.get(name));
    if (value === undefined || inForm.includes(name)) continue;
    entries.push([described.title ?? name, described.format === "date-time" ? exactly(value) : readable(value)]);
  }
  return entries.length > 0 && definitions(entries);
}

export function detailsPanel(task, hasForm) {
  const content = isGraph(task) ? variables(task, hasForm) : readable(task.input);
  return content && panel("Details", { key: "details" }, h("div.padded", content));
}
