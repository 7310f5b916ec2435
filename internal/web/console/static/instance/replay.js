// Plays an ended instance on its diagram, one event of its history at a time.

import { get } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { element, h } from "../lib/dom.js";
import { clip, numeral, stamp } from "../lib/format.js";
import { redraw } from "../lib/live.js";
import { badge, button } from "../lib/widgets.js";
import { versionNote } from "./links.js";
import { Scene } from "./scene.js";

const PAGE = 500;
const BEAT = 600; // milliseconds
// Browsers limit how often the address may be changed, and a dragged slider moves far more often.
const REPORT_PAUSE = 250; // milliseconds

export class Replay {
  #diagram;
  #history;
  #onMove;
  #events = [];
  #next; // the cursor of the first page that has not been read
  #reading;
  #total;
  #scene; // undefined while it is closed
  #wanted = 0;
  #playing = false;
  #timer;
  #reportedAt = -Infinity;
  #reportTimer;
  #problem;
  // It looks after itself, since a redraw must not move it under the user's hand.
  #slider = element(h("input", {
    type: "range", min: 0, "aria-label": "Event",
    oninput: ({ target }) => this.#jump(target.valueAsNumber),
    onkeydown: (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      this.#toggle();
    },
  }));

  /** `onMove` is called with the new position after a move, and with undefined when the replay is closed. */
  constructor(diagram, history, onMove = () => {}) {
    this.#onMove = onMove;
    this.#diagram = diagram;
    this.#history = history;
  }

  /** How many events have been played, or undefined while the replay is closed. */
  get position() {
    return this.#scene?.position;
  }

  /** Opens the replay, paused at a position. The diagram must be loaded. */
  async openAt(position) {
    if (this.#events.length === 0) await this.#readPage();
    this.#total ??= (await this.#history.lastNumber()) - this.#events[0].number + 1;
    this.#slider.max = this.#total;
    this.#scene ??= new Scene(this.#diagram);
    await this.#jump(Math.trunc(position) || 0);
  }

  /** Callers that come while a page is on its way all wait for that one. */
  #readPage() {
    this.#reading ??= this.#fetchPage().finally(() => {
      this.#reading = undefined;
    });
    return this.#reading;
  }

  async #fetchPage() {
    const { items, next } = await get(this.#history.address, { cursor: this.#next, limit: PAGE });
    this.#events.push(...items);
    this.#next = next;
    if (!next) this.#total = this.#events.length;
  }

  async #playFromStart() {
    await this.openAt(0);
    if (!this.#slider.isConnected) return;
    this.#slider.focus({ preventScroll: true });
    this.#slider.closest("section").scrollIntoView({ block: "nearest" });
    this.#toggle();
  }

  close() {
    this.#pause();
    this.#scene = undefined;
    this.#diagram.showReplay(undefined);
    this.#onMove(undefined);
    redraw();
  }

  /** Of several seeks that wait for a page, all go to the place of the last. */
  async #seek(position) {
    this.#slider.value = this.#wanted = Math.max(0, Math.min(position, this.#total));
    this.#problem = undefined;
    try {
      while (this.#next && this.#events.length < this.#wanted) await this.#readPage();
    } catch (problem) {
      this.#problem = problem;
      this.#pause();
    }
    if (!this.#scene) return;
    if (this.#wanted < this.#scene.position) this.#scene = new Scene(this.#diagram);
    const scene = this.#scene;
    for (const event of this.#events.slice(scene.position, this.#wanted)) scene.take(event);
    this.#diagram.showReplay(scene.trail, scene.current);
    this.#reportMove();
    if (this.#diagram.isShown) redraw();
  }

  #reportMove() {
    clearTimeout(this.#reportTimer);
    // Once the user has left the page, the address is another page's.
    if (!this.#diagram.isShown) return;
    const wait = this.#reportedAt + REPORT_PAUSE - performance.now();
    if (wait > 0) {
      this.#reportTimer = setTimeout(() => this.#reportMove(), wait);
      return;
    }
    this.#reportedAt = performance.now();
    this.#onMove(this.position);
  }

  #jump(position) {
    this.#pause();
    return this.#seek(position);
  }

  #pause() {
    clearTimeout(this.#timer);
    this.#playing = false;
  }

  #toggle() {
    if (this.#playing) return this.#jump(this.#wanted);
    this.#playing = true;
    return this.#beat(this.#wanted < this.#total ? this.#wanted + 1 : 1);
  }

  async #beat(position) {
    // The slider is gone once the user has left the page.
    if (position >= this.#total || !this.#slider.isConnected) this.#pause();
    await this.#seek(position);
    clearTimeout(this.#timer);
    if (this.#playing) this.#timer = setTimeout(() => this.#beat(this.#wanted + 1), BEAT);
  }

  get states() {
    return this.#scene?.states;
  }

  button() {
    return action("Replay", () => (this.#scene ? this.close() : this.#playFromStart()), { "aria-pressed": String(Boolean(this.#scene)) });
  }

  controls(context) {
    if (!this.#scene) return null;
    const { words } = context;
    const { position } = this.#scene;
    const event = this.#events[position - 1];
    return h("div.replay",
      h("div.actions",
        button(this.#playing ? "Pause" : "Play", () => this.#toggle(), { class: "primary" }),
        button("Step back", () => this.#jump(this.#wanted - 1), { "data-repeats": true }),
        button("Step", () => this.#jump(this.#wanted + 1), { "data-repeats": true }),
        this.#slider,
        h("span.muted", `${numeral(position)} of ${numeral(this.#total)}`)),
      // Reading out every event of a running replay would drown all else.
      h("p.caption", { "aria-live": this.#playing ? "off" : "polite" }, event
        ? [h("span.muted", stamp(event.time), " · ", event.handler ? `${words.Lane} #${event.handler}` : words.main), " ",
          badge(event.kind), " ", h("strong", event.activity), versionNote(context, event), " ", clip(event.detail ?? "", 200)]
        : h("span.muted", "Before the first event.")),
      this.#problem && h("p.problem", { role: "alert" }, this.#problem.message));
  }
}
