// Makes a form from a JSON Schema. Each part is {node, value}; value() is undefined for one that is left out.
// The server has the last word on what is valid.

import { element, h, render } from "../lib/dom.js";
import { isScalar, scalarText } from "../lib/json.js";
import { button, labelled } from "../lib/widgets.js";
import { caption, scalar } from "./scalar.js";

// Deeper groups are opened by the user, which ends a recursion.
const OPEN_DEPTH = 5;

const typesOf = (schema) => [schema.type ?? []].flat();
const isObject = (value) => !isScalar(value ?? null) && !Array.isArray(value);
const member = (value, name) => (!isScalar(value ?? null) && Object.hasOwn(value, name) ? value[name] : undefined);

/** Throws if the form has no place for something in `value`, which would otherwise be lost. */
export function schemaForm(name, root, value) {
  const form = part({ root, name, schema: root, value, required: true, depth: 0 });
  const path = lost(value, form.value(), "$");
  if (path) throw new Error(`It has no place for ${path}.`);
  return form;
}

/**
 * Makes the part for a field {name, schema, value, required, isDecision}. It returns undefined if that has no place for
 * something in the value.
 */
export function schemaField(field) {
  const made = part({ ...field, root: field.schema, depth: 0 });
  return lost(field.value, made.value(), "$") ? undefined : made;
}

/** Returns a form's value with that of an example in each required field that is blank. */
export function withExamples(root, value, example, schema = root) {
  if (value === undefined) return example;
  const { properties = {}, required = [], items } = resolve(schema, root);
  if (Array.isArray(value)) return value.map((item) => withExamples(root, item, example?.[0], items ?? {}));
  if (!isObject(value)) return value;
  const wanted = Object.keys(properties).filter((name) => Object.hasOwn(value, name) || required.includes(name));
  const filled = wanted.map((name) => [name, withExamples(root, member(value, name), member(example, name), properties[name])]);
  const undeclared = Object.entries(value).filter(([name]) => !wanted.includes(name));
  return Object.fromEntries([...filled, ...undeclared]);
}

/** The path of the first thing in `given` that is not in `kept`. Null and an empty list mean the same as nothing. */
function lost(given, kept, path) {
  if (given === undefined || given === null || (Array.isArray(given) && given.length === 0)) return undefined;
  if (kept === undefined) return path;
  if (isScalar(given)) return scalarText(given) === scalarText(kept) ? undefined : path;
  return Object.entries(given).map(([name, inner]) => lost(inner, member(kept, name), `${path}.${name}`)).find(Boolean);
}

function resolve(schema, root) {
  return schema.$ref?.split("/").slice(1).reduce((within, name) => within[name], root) ?? schema;
}

function part(field) {
  const schema = resolve(field.schema, field.root);
  const variants = schema.anyOf ?? schema.oneOf;
  const types = typesOf(schema);
  if (field.required && "const" in schema) return { value: () => schema.const };
  field = { ...field, schema, absent: field.required && types.includes("null") ? null : undefined };
  if (variants) return choice(field, variants);
  if (types.includes("array")) return list(field);
  return types.includes("object") ? group(field) : scalar(field);
}

function fields({ root, schema, value, depth }) {
  const make = (name, narrower = schema) => part({
    root, name, value: member(value, name), required: narrower.required?.includes(name), depth: depth + 1,
    schema: { ...schema.properties[name], ...member(narrower.properties, name) },
  });
  const names = Object.keys(schema.properties ?? {});
  const choices = (schema.allOf ?? []).map(({ anyOf }) => branches(anyOf, names, make, value));
  const parts = new Set(names.map((name) => choices.find((c) => c.names.includes(name)) ?? together([name], make)));
  const open = schema.additionalProperties !== false || schema.patternProperties;
  return {
    node: element(h("div.stack", [...parts].map((p) => p.node),
      open ? h("p.muted", "Further fields can be given in JSON or XML.") : parts.size === 0 && h("p.muted", "It has no fields."))),
    value: () => Object.fromEntries([...parts].flatMap((p) => p.entries())),
  };
}

function together(names, make) {
  const parts = names.map((name) => [name, make(name)]);
  return {
    node: parts.map(([, p]) => p.node),
    entries: () => parts.map(([name, p]) => [name, p.value()]).filter(([, value]) => value !== undefined),
  };
}

/** A choice among the fields of an object. Each of its options forbids the fields of the others. */
function branches(options, all, make, value) {
  const forbids = (option, name) => member(option.properties, name)?.not || member(option.properties, name)?.maxItems === 0;
  const names = all.filter((name) => options.some((option) => forbids(option, name)));
  const own = options.map((option) => names.filter((name) => !forbids(option, name)));
  const given = own.findIndex((some) => some.some((name) => [member(value, name)].flat()[0] !== undefined));
  const { node, chosen } = selector({
    label: `One of ${own.filter((some) => some.length).map(([first]) => first).join(", ")}`,
    options: own.map((some) => some.join(", ") || "none"),
    required: true,
    first: given >= 0 ? given : options.findIndex((option) => !option.required),
    make: (i) => together(own[i], (name) => make(name, options[i])),
  });
  return { names, node, entries: () => chosen()?.entries() ?? [] };
}

/** A list of options above the part that `make` gives for the chosen one. What was typed for another is kept. */
function selector({ legend, label, options, required, first, make }) {
  const node = element(h("fieldset"));
  const made = [];
  let current;
  function choose(i) {
    current = i < 0 ? undefined : (made[i] ??= make(i));
    const onchange = ({ target }) => choose(target.selectedIndex - 1);
    render(node, legend && h("legend", legend),
      labelled(label, h("select", { required, onchange }, h("option", { value: "" }),
        options.map((option, n) => h("option", { selected: n === first }, option)))),
      current?.node);
  }
  choose(first);
  return { node, chosen: () => current };
}

function group(field) {
  if (field.depth === 0 || field.bare) return fields(field);
  const fixed = field.required && field.absent === undefined && field.depth <= OPEN_DEPTH;
  const node = element(h("fieldset"));
  let inner;
  let included;
  function include(wanted) {
    included = wanted;
    if (included) inner ??= fields(field);
    const onchange = ({ target }) => include(target.checked);
    render(node,
      h("legend", fixed ? caption(field) : h("label", h("input", { type: "checkbox", checked: included, onchange }), " ", caption(field))),
      included && inner.node);
  }
  include(fixed || isObject(field.value));
  const absent = field.value === null ? null : field.absent;
  return { node, value: () => (included ? inner.value() : absent) };
}

function list(field) {
  const { name, schema: { items = {}, minItems = 0, maxItems = Infinity } } = field;
  const node = element(h("fieldset"));
  const parts = [];
  let made = 0;
  const append = (value) => parts.push({ key: made++, ...part({ ...field, schema: items, value, required: true, bare: false, depth: field.depth + 1 }) });

  function add() {
    append();
    draw();
    parts.at(-1).node?.querySelector("input, select, textarea, button")?.focus();
  }

  function remove(i) {
    parts.splice(i, 1);
    draw();
    node.lastChild.focus();
  }

  function draw() {
    render(node, h("legend", caption(field)),
      parts.map((item, i) => h("div.item", { key: item.key }, item.node,
        parts.length > minItems && button("Remove", () => remove(i), { "aria-label": `Remove ${name} ${i + 1}` }))),
      parts.length < maxItems && button(`Add ${field.schema.title ?? name}`, add));
  }

  if (Array.isArray(field.value)) field.value.forEach(append);
  while (parts.length < minItems) append();
  draw();
  const present = () => parts.length > 0 || field.required || Array.isArray(field.value);
  return { node, value: () => (present() ? parts.map((item) => item.value()) : undefined) };
}

function variantName(schema, i) {
  if (schema.title) return schema.title;
  if (schema.properties) return Object.keys(schema.properties).join(", ") || "empty";
  return typesOf(schema)[0] ?? `kind ${i + 1}`;
}

// A choice within a choice is offered as one.
const flatten = (variants, root) => variants.map((v) => resolve(v, root)).flatMap((v) => (v.anyOf ? flatten(v.anyOf, root) : v));

/** A choice among kinds of value. */
function choice(field, nested) {
  const variants = flatten(nested, field.root);
  const make = (schema, value) => (schema.type === "null"
    ? { value: () => null }
    : part({ ...field, schema, value, required: true, bare: true, depth: field.depth + 1 }));

  let filled;
  const first = field.value === undefined ? -1 : variants.findIndex((variant) => {
    filled = make(variant, field.value);
    return (field.value === null) === (variant.type === "null") && !lost(field.value, filled.value(), "$");
  });
  const { node, chosen } = selector({
    legend: caption(field),
    label: `Kind of ${field.name}`,
    options: variants.map(variantName),
    required: field.required,
    first,
    make: (i) => (i === first ? filled : make(variants[i])),
  });
  return { node, value: () => chosen()?.value() };
}
