// The form for the variables of a jPDL or XPDL instance. A variable that is not sent keeps its value, so the form sends
// only what the user has changed.

import { element, h, render } from "../lib/dom.js";
import { clip } from "../lib/format.js";
import { isScalar, pretty } from "../lib/json.js";
import { button, labelled } from "../lib/widgets.js";
import { addedVariables } from "./added.js";
import { spelling, wording } from "./scalar.js";
import { schemaField } from "./schema.js";

export const own = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);
export const isSame = (a, b) => pretty(a) === pretty(b);

/** A variable without a declared type keeps the type that it has, so that text like 1.50 stays text. */
function typeOf(value) {
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "boolean";
  return typeof value === "number" || JSON.isRawJSON(value) ? "number" : undefined;
}

/** Returns what a field shows for a variable's value. The engine writes a date as the time at which its day begins. */
export function shownValue(schema, value) {
  if (value === null || value === "") return undefined;
  const isDay = schema.format === "date" && typeof value === "string";
  return isDay ? value.replace(/T00:00:00(Z|[+-]\d\d:\d\d)$/, "") : value;
}

/** The field of one variable. It follows the variable's value until the user changes it. */
class VariableField {
  node = element(h("div.stack.tight"));
  #name;
  #schema;
  #required;
  #part;
  #current; // This is the variable's value.
  #untouched; // This is what the part gives while it shows that value.
  #seen; // This is the value that the variable had when the user began to change it.

  /** `change` is {value, seen}, if the user has changed the field before. */
  constructor({ name, schema, required, current, change }) {
    this.#name = name;
    this.#schema = { ...schema, type: schema.type ?? typeOf(current) };
    this.#required = required;
    this.#learn(current);
    this.#seen = change ? change.seen : current;
    this.#show(change ? change.value : current);
  }

  #make(value) {
    const field = { name: this.#name, value: shownValue(this.#schema, value), required: this.#required };
    const anyValue = { title: this.#schema.title };
    return schemaField({ ...field, schema: this.#schema }) ?? schemaField({ ...field, schema: anyValue });
  }

  #learn(current) {
    this.#current = current;
    this.#untouched = this.#make(current).value();
  }

  #show(value) {
    this.#part = this.#make(value);
    this.#draw();
  }

  #reset() {
    const hadFocus = this.node.contains(document.activeElement);
    this.#seen = this.#current;
    this.#show(this.#current);
    if (hadFocus) this.node.querySelector("input, select, textarea")?.focus();
  }

  #draw() {
    const isOvertaken = this.isChanged() && !isSame(this.#seen, this.#current);
    render(this.node, this.#part.node, isOvertaken && h("p.warning", { role: "alert" },
      `Meanwhile, someone has changed this to “${clip(wording(this.#current ?? ""), 200)}”. Yours will replace it. `,
      button("Use theirs", () => this.#reset(), { class: "link" })));
  }

  isChanged() {
    return !isSame(this.#part.value(), this.#untouched);
  }

  follow(current) {
    if (isSame(current, this.#current)) return;
    const wasChanged = this.isChanged();
    this.#learn(current);
    if (wasChanged) this.#draw();
    else this.#reset();
  }

  change() {
    return { value: this.#part.value(), seen: this.#seen };
  }

  value() {
    const { type, format } = this.#schema;
    const value = this.#part.value();
    if (value === undefined) return type === "string" && !format ? "" : null;
    // A field gives what JSON cannot write as it was typed, like .5 or 007, as text.
    const isOddNumber = (type === "number" || type === "integer") && typeof value === "string" && Number.isFinite(Number(value));
    return isOddNumber ? Number(value) : value;
  }
}

const isOpen = (schema) => schema.additionalProperties !== false;

/** Lists the variables for which a schema asks, in its order. */
export function askedNames({ properties = {} }) {
  return Object.keys(properties).filter((name) => !properties[name].readOnly);
}

/**
 * Returns {node, value, state, follow}. There is a field for each variable for which `schema` asks. If the schema is open,
 * there is also one for each of `current`, and the user can add more. `state` is what state() has given for an earlier form.
 */
export function variablesForm({ schema = {}, current = {}, state = { changes: {}, added: [] } } = {}) {
  const { properties = {}, required = [] } = schema;
  const node = element(h("div.stack"));
  const fields = new Map();
  const added = addedVariables(state.added, () => [...fields.keys()]);
  const changed = () => [...fields].filter(([, field]) => field.isChanged());

  function follow(values) {
    const undeclared = isOpen(schema) ? [...Object.keys(values), ...Object.keys(state.changes)] : [];
    for (const name of [...askedNames(schema), ...undeclared]) {
      if (fields.has(name)) {
        fields.get(name).follow(own(values, name));
        continue;
      }
      fields.set(name, new VariableField({
        name,
        schema: own(properties, name) ?? {},
        required: required.includes(name),
        current: own(values, name),
        change: own(state.changes, name),
      }));
    }
    render(node, [...fields.values()].map((field) => field.node), isOpen(schema) && added.node);
  }

  follow(current);
  return {
    node,
    follow,
    value() {
      if (added.problem()) throw new Error(added.problem());
      return Object.fromEntries([...changed().map(([name, field]) => [name, field.value()]), ...added.entries()]);
    },
    state() {
      const changes = changed().map(([name, field]) => [name, field.change()]);
      const isTyped = changes.length > 0 || added.rows().length > 0;
      return isTyped ? { changes: Object.fromEntries(changes), added: added.rows() } : undefined;
    },
  };
}

/** Returns the state of a form that sends some variables. It throws if the form would send anything else. */
export function variablesState(schema, variables) {
  if (isScalar(variables) || Array.isArray(variables)) throw new Error("It is no object.");
  const asked = askedNames(schema);
  const changes = [];
  const added = [];
  for (const [name, value] of Object.entries(variables)) {
    const isBlank = value === null || value === "";
    if (asked.includes(name) && !isBlank) changes.push([name, { value }]);
    else if (isOpen(schema) && !asked.includes(name)) added.push({ name, text: spelling(value) });
    else throw new Error(`It has no place for ${isBlank ? "a blank " : ""}$.${name}.`);
  }
  return { changes: Object.fromEntries(changes), added };
}

/** The form's field "transition". Where there is no choice, it is left to the engine. */
export function transitionField(names = []) {
  if (names.length < 2) return h("input", { type: "hidden", name: "transition" });
  return labelled("Transition", h("select", { name: "transition" }, names.map((name) => h("option", { value: name }, name))));
}

export const jsonContent = (value) => ({ body: JSON.stringify(value), type: "application/json" });
