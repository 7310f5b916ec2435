// Where an instance was after some of its events. History says where each lane went, and the diagram what lies in what.

const WAITS = new Set(["waiting", "invoked", "task-opened"]);
// These happen during a wait, and do not end it.
const ASIDES = new Set(["held", "dead-letter", "task-assigned", "task-started", "call-failed", "incident", "operator", "commit", "dispatched"]);
// At a task, these come of a missed deadline or of a lack of people, and leave the task open.
const TASK_ASIDES = new Set(["alarm", "notified", "warning"]);

const latestFirst = (times) => [...times.keys()].sort((a, b) => times.get(b) - times.get(a));

export class Scene {
  #diagram;
  #places = new Map(); // for each lane, the nodes at which it is
  #stuck = new Map(); // for each lane, the node of its incident
  #left = new Map(); // for each token, its event of leaving, until it enters
  #departures = new Map(); // for each node, when a token last left it
  #arrived = new Set(); // the tokens that have been in a node
  #tasks = new Set(); // the nodes that have opened a task
  /** How many events it has taken. */
  position = 0;
  /** The node of the last event, if that is in the diagram. */
  current;
  visited = new Set();
  taken = new Set(); // the diagram's transitions

  constructor(diagram) {
    this.#diagram = diagram;
  }

  take(event) {
    const { kind, node, handler: lane = 0 } = event;
    this.position++;
    if (!this.#diagram.covers(event)) return this.#leaveDiagram();
    this.current = node;
    this.visited.add(node);
    if (kind === "incident") this.#stuck.set(lane, node);
    else if (kind !== "held") this.#stuck.delete(lane);

    if (kind === "task-opened") this.#tasks.add(node);
    const isAside = ASIDES.has(kind) || (TASK_ASIDES.has(kind) && this.#tasks.has(node));

    if (this.#diagram.language === "xpdl") this.#followFlow(lane, event);
    if (kind === "ended") [this.#places, this.#stuck] = [new Map(), new Map()];
    else if (kind === "finished") this.#places.delete(lane);
    else if (this.#diagram.ofTokens) this.#moveToken(lane, event);
    else if (!isAside) this.#moveLane(lane, event);
  }

  /** While the instance is on another version, nothing of it is in this diagram. */
  #leaveDiagram() {
    this.current = undefined;
    this.#places.clear();
    this.#stuck.clear();
    this.#left.clear();
  }

  /** In XPDL a token that joins is not entered, one that ends need not be finished, and a new one has left nothing. */
  #followFlow(token, { kind, node }) {
    if (kind === "left") this.#departures.set(node, this.position);
    if (kind === "left" || kind === "terminated") this.#places.set(token, []);
    if (kind === "waiting") this.#places.set(token, [node]);
    if (kind !== "entered" && kind !== "waiting" && kind !== "finished") return;
    const origins = this.#left.has(token) ? [this.#left.get(token).node] : this.#arrived.has(token) ? [] : latestFirst(this.#departures);
    this.taken.add(origins.map((from) => this.#diagram.between(from, node)).find(Boolean));
    this.#arrived.add(token);
    this.#left.delete(token);
  }

  #moveToken(token, event) {
    if (event.kind === "left") this.#left.set(token, event);
    if (event.kind !== "entered") return;
    const left = this.#left.get(token);
    if (left) this.taken.add(this.#diagram.transition(left.node, event.node, left.detail ?? ""));
    this.#left.delete(token);
    this.#places.set(token, [event.node]);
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
