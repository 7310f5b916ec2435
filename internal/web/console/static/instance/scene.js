// Where an instance was after some of its events. History says where each lane went, and the diagram what lies in what.

import { Trail } from "./trail.js";

const WAITS = new Set(["waiting", "invoked", "task-opened"]);
// These happen during a wait, and do not end it.
const ASIDES = new Set(["held", "dead-letter", "task-assigned", "task-started", "call-failed", "incident", "operator", "commit", "dispatched"]);
// At a task, these come of a missed deadline or of a lack of people, and leave the task open.
const TASK_ASIDES = new Set(["alarm", "notified", "warning"]);

export class Scene {
  #diagram;
  #places = new Map(); // for each lane, the nodes at which it is
  #stuck = new Map(); // for each lane, the node of its incident
  #tasks = new Set(); // the nodes that have opened a task
  /** How many events it has taken. */
  position = 0;
  /** The node of the last event, if that is in the diagram. */
  current;
  trail;

  constructor(diagram) {
    this.#diagram = diagram;
    this.trail = new Trail(diagram);
  }

  take(event) {
    const { kind, node, handler: lane = 0 } = event;
    this.position++;
    this.trail.take(event);
    if (!this.#diagram.covers(event)) return this.#leaveDiagram();
    this.current = node;
    if (kind === "incident") this.#stuck.set(lane, node);
    else if (kind !== "held") this.#stuck.delete(lane);

    if (kind === "task-opened") this.#tasks.add(node);
    const isAside = ASIDES.has(kind) || (TASK_ASIDES.has(kind) && this.#tasks.has(node));

    if (kind === "ended") [this.#places, this.#stuck] = [new Map(), new Map()];
    else if (kind === "finished") this.#places.delete(lane);
    else if (this.#diagram.ofTokens) this.#moveToken(lane, event);
    else if (isAside) return;
    else if (kind === "alarm") this.#endWaitAt(lane, node);
    else this.#moveLane(lane, event);
  }

  /** While the instance is on another version, nothing of it is in this diagram. */
  #leaveDiagram() {
    this.current = undefined;
    this.#places.clear();
    this.#stuck.clear();
  }

  #moveToken(token, { kind, node }) {
    if (kind === "entered") this.#places.set(token, [node]);
    if (this.#diagram.language !== "xpdl") return;
    // In XPDL a token that joins is not entered, and one that ends need not be finished.
    if (kind === "waiting") this.#places.set(token, [node]);
    if (kind === "left" || kind === "terminated") this.#places.set(token, []);
  }

  /** An alarm ends only the wait that set it. That of an event handler is at no wait, so its lane waits on. */
  #endWaitAt(lane, node) {
    const places = this.#places.get(lane) ?? [];
    this.#places.set(lane, places.filter((place) => place !== node));
  }

  /** Not every wait has an event for its end, so it is over once the lane does anything that it could not do meanwhile. */
  #moveLane(lane, { kind, node }) {
    const { holds } = this.#diagram;
    const goesOn = (place) => !holds(place, node) && (holds(node, place) ? kind !== "terminated" : this.#diagram.parallel(place, node));
    this.#places.set(lane, [...(this.#places.get(lane) ?? []).filter(goesOn), ...(WAITS.has(kind) ? [node] : [])]);
  }

  /** In the form of a live instance's nodes. */
  get states() {
    const tally = (nodes, field) => [...Map.groupBy(nodes, (node) => node)].map(([node, all]) => ({ node, [field]: all.length }));
    return [...tally([...this.#places.values()].flat(), "active"), ...tally(this.#stuck.values(), "incidents")];
  }
}
