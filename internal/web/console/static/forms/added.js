// The rows in which a user adds variables that no schema names.

import { element, h, render } from "../lib/dom.js";
import { typedValue } from "../lib/json.js";
import { button } from "../lib/widgets.js";
import { ignoreEnter, oneLine } from "./typing.js";

function kindOf(text) {
  const value = typedValue(text);
  if (text === "") return "";
  if (value === null) return "null";
  if (JSON.isRawJSON(value)) return "number";
  if (Array.isArray(value)) return "list";
  return typeof value === "string" ? "text" : typeof value;
}

/**
 * Returns {node, rows, entries, problem}. `given` and rows() are lists of {name, text}. `taken()` lists the names for which the
 * form has another field. problem() says which name is there twice, if any is.
 */
export function addedVariables(given, taken) {
  const node = element(h("div.stack.added"));
  let made = 0;
  const rows = given.map(({ name, text }) => makeRow(name, text));

  function makeRow(name, text) {
    return {
      key: made++,
      name: element(h("input", { "aria-label": "Name", placeholder: "name", required: true, value: name, onkeydown: ignoreEnter })),
      text: element(h("textarea.code", { "aria-label": "Value", placeholder: "JSON or text", spellcheck: "false", ...oneLine }, text)),
    };
  }

  const nameOf = (row) => row.name.value.trim();

  function problemOf(row) {
    const name = nameOf(row);
    const others = [...taken(), ...rows.slice(0, rows.indexOf(row)).map(nameOf)];
    return name && others.includes(name) ? `The form already has the variable ${name}.` : "";
  }

  function add() {
    rows.push(makeRow("", ""));
    draw();
    rows.at(-1).name.focus();
  }

  function remove(row) {
    rows.splice(rows.indexOf(row), 1);
    draw();
    node.lastChild.focus();
  }

  function line(row) {
    const problem = problemOf(row);
    return h("div.stack.tight", { key: row.key },
      h("div.variable", row.name, row.text, h("small", kindOf(row.text.value)),
        button("Remove", () => remove(row), { "aria-label": `Remove ${nameOf(row)}` })),
      problem && h("p.problem", { role: "alert" }, problem));
  }

  function draw() {
    for (const row of rows) row.name.setCustomValidity(problemOf(row));
    render(node, rows.map(line), button("Add variable", add, { class: "link" }));
  }

  node.addEventListener("input", draw);
  draw();
  return {
    node,
    rows: () => rows.map((row) => ({ name: row.name.value, text: row.text.value })),
    entries: () => rows.map((row) => [nameOf(row), typedValue(row.text.value)]),
    problem: () => rows.map(problemOf).find(Boolean),
  };
}
