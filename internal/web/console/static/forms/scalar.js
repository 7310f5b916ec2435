// The field of a generated form for one value without parts.

import { element, h } from "../lib/dom.js";
import { instant, stamp } from "../lib/format.js";
import { isScalar, number, pretty, scalarText, typedValue } from "../lib/json.js";
import { button, labelled } from "../lib/widgets.js";
import { ignoreEnter, oneLine, severalLines } from "./typing.js";

// More options than these are a list to choose from, and not a row of buttons.
const MOST_BUTTONS = 4;

const examples = { date: "2030-12-31", "date-time": "2030-12-31T17:00:00Z", time: "17:00:00", duration: "P1DT12H", "uri-reference": "a URI" };
const patterns = { integer: String.raw`[+\-]?\d+`, number: String.raw`[+\-]?(\d+\.?\d*|\.\d+)([eE][+\-]?\d+)?|-?INF|NaN` };
const numberHints = { integer: "a whole number", number: "a number, such as 12.50" };

const bounds = {
  minimum: "at least %", maximum: "at most %", exclusiveMinimum: "above %", exclusiveMaximum: "below %",
  minLength: "at least % characters", maxLength: "at most % characters",
};

/** A field's name, and what the schema asks of it. */
export function caption({ name, required, absent, schema }) {
  const notes = [
    name.startsWith("@") && "attribute",
    (!required || absent === null) && "optional",
    // The range of an int or a long is not worth reading.
    ...Object.entries(bounds).map(([keyword, text]) => Math.abs(scalarText(schema[keyword])) < 2 ** 31 - 1 && text.replace("%", scalarText(schema[keyword]))),
    [schema.type].flat()[0] === "string" && schema.pattern && `like ${schema.pattern.replace(/^\^\(\?:(.*)\)\$$/, "$1")}`,
    schema.description,
  ];
  const title = schema.title ?? name.replace(/^@/, "").replace("#text", "value");
  return [title, " ", h("small", notes.filter(Boolean).join(", "))];
}

/** A value as a person reads it. */
export function wording(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return isScalar(value) ? scalarText(value) : pretty(value);
}

function optionsOf(schema, type) {
  if ("const" in schema) return [schema.const];
  if (schema.enum) return schema.enum.filter((option) => option !== null);
  return type === "boolean" ? [true, false] : undefined;
}

export function scalar(field) {
  const { schema, value, absent } = field;
  const type = [schema.type].flat()[0];
  // A field that is left blank is left out, unless it was given so.
  const blank = value === "" || value === null ? value : absent;
  const required = Boolean(field.required) && blank === undefined;
  const options = optionsOf(schema, type);
  const initial = value ?? (required ? schema.default : undefined);
  const given = initial !== undefined && isScalar(initial) ? scalarText(initial) : undefined;
  if (options && required && (field.isDecision || options.length <= MOST_BUTTONS)) return buttons(field, options, given);

  let input;
  if (options) input = selection(options, required, given);
  else if (type) input = calendar(schema, required, given) ?? typed(schema, type, required, given);
  else input = anything(required, value);
  const { control, read } = input;
  control.dataset.field = field.name;
  const named = labelled(caption(field), control);
  return {
    node: element(schema.examples ? h("div.stack.tight", named, suggestions(schema.examples, control)) : named),
    value: () => (control.value === "" ? blank : read()),
  };
}

/** Buttons that fill a field with the values that a process is known to expect. */
function suggestions(values, control) {
  const suggest = (value) => button(value, () => {
    control.value = value;
  });
  return h("div.actions", values.map(suggest), h("small", "or type any other answer"));
}

let groupsMade = 0;

/** A row of buttons, of which the user must press one. */
function buttons(field, options, given) {
  const name = `choice-${groupsMade++}`;
  const radios = options.map(scalarText).map((text) =>
    element(h("input", { type: "radio", name, value: `=${text}`, required: true, checked: text === given, onkeydown: ignoreEnter })));
  const node = element(h("fieldset.choices", { role: "radiogroup", "data-field": field.name },
    h("legend", caption(field)),
    options.map((option, i) => h("label", radios[i], wording(option)))));
  return { node, value: () => options[radios.findIndex((radio) => radio.checked)] };
}

function selection(options, required, given) {
  const entry = (option) => h("option", { value: `=${scalarText(option)}`, selected: scalarText(option) === given }, wording(option));
  const control = element(h("select", { required }, h("option", { value: "" }), options.map(entry)));
  return { control, read: () => options[control.selectedIndex - 1] };
}

const DAY = /^\d{4}-\d\d-\d\d$/;
const MINUTE_IN_UTC = /^\d{4}-\d\d-\d\dT\d\d:\d\d:00Z$/;

/** The browser's own field for a date or a time. It returns nothing for a value that such a field would change. */
function calendar({ format }, required, given) {
  const make = (type, value) => element(h("input", { type, required, value, max: type === "date" ? "9999-12-31" : "9999-12-31T23:59", onkeydown: ignoreEnter }));
  if (format === "date" && (!given || DAY.test(given))) {
    const control = make("date", given);
    return { control, read: () => control.value };
  }
  if (format === "date-time" && (!given || MINUTE_IN_UTC.test(given))) {
    const local = given && stamp(given).replace(" ", "T").replace(/:00$/, "");
    const control = make("datetime-local", local);
    return { control, read: () => (control.value === local ? given : instant(control.value).replace(".000Z", "Z")) };
  }
  return undefined;
}

function typed({ format, contentEncoding, contentMediaType, default: preset }, type, required, given) {
  const pattern = patterns[type];
  const hint = examples[format] ?? contentEncoding ?? numberHints[type];
  const placeholder = preset === undefined ? hint : scalarText(preset);
  const lines = contentMediaType === "text/plain" ? severalLines : oneLine;
  // A field of type=number would round a decimal.
  const control = element(pattern || format
    ? h("input", { required, pattern, placeholder, title: hint, value: given, onkeydown: ignoreEnter })
    : h("textarea", { required, placeholder, ...lines }, given));
  return { control, read: () => (pattern ? number(control.value) : control.value) };
}

/** Returns what to type for a value of any type. Only text that would read as something else needs quotes. */
export function spelling(value) {
  const isPlainText = typeof value === "string" && value !== "" && typedValue(value) === value;
  return isPlainText ? value : pretty(value);
}

function anything(required, value) {
  const control = element(h("textarea", { required, placeholder: "text, a number or JSON", ...oneLine }, spelling(value)));
  return { control, read: () => typedValue(control.value) };
}
