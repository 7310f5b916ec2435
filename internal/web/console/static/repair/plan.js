// The form for the plan of a move: answers to its questions, and pairs of activities.

import { element, h, render } from "../lib/dom.js";
import { button, labelled } from "../lib/widgets.js";

/** The word in capitals at the end of a choice, which stands for a value. */
const placeholderOf = (choice) => choice.match(/[A-Z]+$/)?.[0];

function questionField({ id, text, choices }) {
  const select = element(h("select", { "aria-label": `Answer to ${id}`, onchange: draw },
    h("option", { value: "" }, "No answer yet"), choices.map((choice) => h("option", { value: choice }, choice))));
  const input = element(h("input", { "aria-label": `Value for ${id}`, required: true }));
  const node = element(h("fieldset"));

  function draw() {
    const placeholder = placeholderOf(select.value);
    input.placeholder = placeholder ?? "";
    render(node, h("legend", id), h("p", text), h("div.answer", select, placeholder && input));
  }

  function answer() {
    const placeholder = placeholderOf(select.value);
    return placeholder ? select.value.slice(0, -placeholder.length) + input.value.trim() : select.value;
  }

  draw();
  return { node, answer };
}

/** Rows of two texts each. `columns` maps the two labels to examples. */
function rowsField(adding, columns) {
  const rows = new Set();
  const node = element(h("div.stack.pairs"));
  const draw = () => render(node, [...rows], button(adding, add));

  function add() {
    const row = element(h("div.pair",
      Object.entries(columns).map(([label, placeholder]) => labelled(label, h("input", { placeholder, required: true }))),
      button("Remove", () => remove(row))));
    rows.add(row);
    draw();
    row.querySelector("input").focus();
  }

  function remove(row) {
    rows.delete(row);
    draw();
    node.lastChild.focus();
    node.dispatchEvent(new Event("change", { bubbles: true }));
  }

  draw();
  return { node, entries: () => [...rows].map((row) => [...row.querySelectorAll("input")].map(({ value }) => value.trim())) };
}

function withoutRepeats(entries) {
  const [repeated] = [...Map.groupBy(entries, ([name]) => name)].find(([, all]) => all.length > 1) ?? [];
  if (repeated !== undefined) throw new Error(`The plan has "${repeated}" more than once.`);
  return Object.fromEntries(entries);
}

export class PlanForm {
  #questions = new Map();
  #pairs = rowsField("Add a pair of activities", { "Old activity": "receive Order", "New activity": "receive PlaceOrder" });
  #unasked = rowsField("Override a default", { Subject: "timer wait Pause", Choice: "recompute" });
  node = element(h("div.stack"));

  constructor() {
    this.ask([]);
  }

  /** Shows the questions that are open. One that has an answer stays, although a report no longer lists it. */
  ask(open) {
    for (const [id, field] of this.#questions) {
      if (!field.answer() && !open.some((question) => question.id === id)) this.#questions.delete(id);
    }
    for (const question of open) {
      if (!this.#questions.has(question.id)) this.#questions.set(question.id, questionField(question));
    }
    render(this.node, [...this.#questions.values()].map(({ node }) => node), h("div.additions", this.#pairs.node, this.#unasked.node));
  }

  value() {
    const answers = [...this.#questions].map(([id, field]) => [id, field.answer()]).filter(([, answer]) => answer);
    return { pairs: withoutRepeats(this.#pairs.entries()), answers: withoutRepeats([...answers, ...this.#unasked.entries()]) };
  }
}
