// Shows a process's diagram with an instance's state on it. It knows only that a node is <g data-node="N"> with a child
// of class "box", that data-also numbers its tasks and actions, and that a transition has data-from and data-to.

import { path, request } from "./api.js";
import { h } from "./dom.js";
import { numeral } from "./format.js";
import { isGraph } from "./language.js";
import { Viewport } from "./viewport.js";
import { panel } from "./widgets.js";

// The only markup that the console parses. The server escapes the text in it, and the page's policy lets nothing in it run.
const trusted = globalThis.trustedTypes?.createPolicy("diagram", { createHTML: (svg) => svg });

const MARKS = [["incident", "incidents"], ["active", "active"], ["enabled", "enabled"]];
const LEGEND = { incident: "incident", active: "active", enabled: "enabled" };
const TOKEN_LEGEND = { incident: "incident", active: "token" };

function shape(name, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [attribute, value] of Object.entries(attributes)) node.setAttribute(attribute, value);
  return node;
}

export class Diagram {
  #viewport = new Viewport();
  #counts = shape("g", { class: "counts" });
  #svg;
  #groups; // by each number that they stand for
  #transitions; // by name
  #states = [];
  #path; // the trail of the whole history
  #replayed; // the trail of an open replay, which is shown instead
  #pointed; // the number of the node that is outlined
  #hasShownWork = false;
  ofTokens = false;
  language;
  version;

  constructor() {
    // Nothing can be measured before the frame is on the page.
    const placed = new ResizeObserver(() => {
      if (!this.isShown) return;
      placed.disconnect();
      this.mark(this.#states);
      if (this.#node(this.#pointed)) this.#viewport.reveal(this.#node(this.#pointed));
    });
    placed.observe(this.#viewport.frame);
  }

  get isShown() {
    return this.#viewport.frame.isConnected;
  }

  async load(process) {
    const { name, version } = process;
    if (this.version === version) return;
    const text = await (await request("GET", path`v1/processes/${name}/diagram`, { query: { version } })).text();
    this.#svg = new DOMParser().parseFromString(trusted?.createHTML(text) ?? text, "image/svg+xml").documentElement;
    this.#svg.append(this.#counts);
    this.#viewport.show(this.#svg);
    this.#pointed = undefined;
    this.#hasShownWork = false;
    this.version = version;
    this.ofTokens = isGraph(process);
    this.language = process.language;
    this.#transitions = Map.groupBy(this.#svg.querySelectorAll(".transition"), ({ dataset }) => dataset.name);
    this.#groups = new Map([...this.#svg.querySelectorAll("[data-node], [data-also]")].flatMap((group) =>
      [group.dataset.node, group.dataset.also?.split(" ")].flat().filter(Boolean).map((id) => [Number(id), group])));
  }

  // What an element of a graph implies has one of the three numbers after its own.
  #node = (id) => this.#groups.get(id) ?? (this.ofTokens ? this.#groups.get(id - (id % 4)) : undefined);

  /** Whether a node's number is one of this diagram's. That of an event from before a move is not. */
  covers = ({ version = this.version }) => version === this.version;

  /** Whether one node is another, or has it within. */
  holds = (outer, inner) => Boolean(this.#node(outer)?.contains(this.#node(inner) ?? null));

  /** Whether one lane can be at both of two nodes, of which neither holds the other. */
  parallel(a, b) {
    let common = this.#node(a);
    while (common && !common.contains(this.#node(b) ?? null)) common = common.parentElement;
    return Boolean(common?.hasAttribute("data-parallel"));
  }

  /** The transition of a name by which a token gets from one node to another. It may be that of their containers. */
  transition(from, to, name) {
    return this.#transitions.get(name)?.find(({ dataset }) => this.holds(Number(dataset.from), from) && this.holds(Number(dataset.to), to));
  }

  /** The transition from one node to another, whatever its name. */
  between(from, to) {
    return this.#svg.querySelector(`.transition[data-from="${from}"][data-to="${to}"]`);
  }

  mark(states) {
    this.#states = states;
    for (const node of this.#svg.querySelectorAll("[data-state]")) delete node.dataset.state;
    const marked = [...Map.groupBy(states, (state) => this.#node(state.node))].flatMap(([node, parts]) => {
      // Of a node's tasks and actions, only the incidents count: they are no tokens.
      const own = parts.filter((state) => state.node === Number(node?.dataset.node));
      const total = (field) => (field === "incidents" ? parts : own).reduce((sum, state) => sum + (state[field] ?? 0), 0);
      const [mark, field] = MARKS.find(([, field]) => total(field)) ?? [];
      if (!mark || !node) return [];
      node.dataset.state = mark;
      return { node, mark, n: total(field) };
    });
    // What only encloses the work that goes on needs no number.
    const numbered = marked.filter(({ node, mark, n }) =>
      mark === "incident" || (this.ofTokens && mark === "active") || (n > 1 && !node.querySelector("[data-state]")));
    this.#counts.replaceChildren(...(this.isShown ? numbered.flatMap((m) => this.#count(m)) : []));
    if (this.isShown && !this.#hasShownWork && !this.#replayed) this.#showWork(marked);
  }

  /** Scrolls to where the instance is stuck or waits. That happens once, and from then on the view is the user's. */
  #showWork(marked) {
    const amounts = new Map(marked.map(({ node, n }) => [node, n]));
    for (const [state] of MARKS) {
      const innermost = [...this.#svg.querySelectorAll(`[data-state=${state}]:not(:has([data-state=${state}]))`)];
      // The activity at which many handler instances wait says more than the one that waits for them all.
      innermost.sort((a, b) => amounts.get(b) - amounts.get(a));
      // A token in a gateway, which is no rectangle, only waits for other tokens.
      const work = innermost.find((node) => node.querySelector(":scope > rect.box")) ?? innermost[0];
      if (!work) continue;
      this.#viewport.centre(work);
      this.#hasShownWork = true;
      return;
    }
  }

  #count({ node, mark, n }) {
    const box = node.querySelector(":scope > :is(.box, .line)");
    const bounds = box.getBBox();
    const corner = new DOMPoint(bounds.x + bounds.width, bounds.y);
    const { x, y } = corner.matrixTransform(this.#counts.getCTM().inverse().multiply(box.getCTM()));
    const width = 11 + 7 * numeral(n).length;
    const label = shape("text", { x: x + 6 - width / 2, y: y + 4 });
    label.textContent = numeral(n);
    return [shape("rect", { class: mark, x: x + 6 - width, y: y - 9, width, height: 18, rx: 9 }), label];
  }

  /** Shows the nodes and transitions that the instance has passed. */
  showPath(trail) {
    this.#path = trail;
    this.#paintTrail();
  }

  /** Shows a replay's trail instead of the whole path, and keeps the node of its event in view. No trail ends that. */
  showReplay(trail, current) {
    this.#replayed = trail;
    this.#paintTrail();
    const node = this.#outline(current);
    if (node) this.#viewport.reveal(node);
  }

  #paintTrail() {
    const { visited = [], taken = [] } = this.#replayed ?? this.#path ?? {};
    const passed = new Set(taken);
    for (const id of visited) {
      // History has no event for a structured activity, but what holds a visited node was visited too.
      for (let group = this.#node(id); group; group = group.parentElement?.closest(".node")) passed.add(group);
    }
    for (const group of this.#svg.querySelectorAll(".node, .transition")) group.classList.toggle("passed", passed.has(group));
  }

  #outline(id) {
    this.#pointed = id;
    this.#svg.querySelector(".pointed")?.classList.remove("pointed");
    this.#node(id)?.classList.add("pointed");
    return this.#node(id);
  }

  /** Brings a node into view and outlines it. */
  point(id) {
    const node = this.#outline(id);
    if (node) this.#viewport.centre(node);
    this.#viewport.frame.scrollIntoView({ block: "nearest" });
  }

  /** It stays the same throughout a replay, or the buttons beside it would move. */
  #legend() {
    const showsInstance = this.#path || this.#states.length > 0;
    if (!showsInstance) return null;
    const states = Object.entries(this.ofTokens ? TOKEN_LEGEND : LEGEND);
    return [states.map(([state, text]) => h("span.legend", { "data-state": state }, text)), h("span.legend.path", "passed")];
  }

  panel(tool, controls) {
    const tools = [this.#legend(), tool, this.#viewport.tools];
    return panel("Diagram", { class: "drawing", tools }, controls, this.#viewport.frame);
  }
}
