// Keeps what a user has typed into a form until they send or discard it. A draft is stored with the tab, under the user's
// name, so it outlives the page and the token.

import { element, h, render } from "../lib/dom.js";
import { parse, pretty } from "../lib/json.js";
import { me } from "../lib/session.js";
import { button } from "../lib/widgets.js";
import { typedText } from "./typing.js";

const PREFIX = "bpelrun.draft.";

// These are the drafts for which the tab's storage has had no room.
const unstored = new Map();

const storageKey = (subject) => PREFIX + JSON.stringify([location.pathname, me?.name, ...subject]);

function load(key) {
  const text = unstored.get(key) ?? sessionStorage.getItem(key);
  return text ? parse(text) : undefined;
}

function remove(key) {
  unstored.delete(key);
  sessionStorage.removeItem(key);
}

function store(key, draft) {
  const text = JSON.stringify(draft);
  remove(key);
  try {
    sessionStorage.setItem(key, text);
  } catch {
    unstored.set(key, text);
  }
}

/** Ends all drafts, so that the next user of the tab finds none. */
export function forgetDrafts() {
  unstored.clear();
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
  }
}

/** Returns the user's draft for a subject as text to read and copy, or undefined if there is none. */
export const draftText = (subject) => load(storageKey(subject))?.text;

export const discardDraft = (subject) => remove(storageKey(subject));

const propertyOf = (control) => (control.type === "checkbox" ? "checked" : "value");

/** A form whose content is kept as a draft. */
export class DraftedForm {
  node = element(h("div.stack"));
  /** This is what `make` has last returned. */
  form;

  #key;
  #make;
  #options;
  #basis;
  #optionsNode;
  #usualOptions;
  #last;
  #restored;
  #idempotencyKey;
  #note = element(h("div.draft"));

  /**
   * `subject` is a list of names that says what the form is for. `make(state)` returns {node, state}, where state() gives
   * what `make` needs to show the same again, or undefined if nothing is typed. `options` describes further controls, which
   * are kept by their names. `basis` is the text that the form replaces, if there is one.
   */
  constructor({ subject, make, options, basis }) {
    this.#key = storageKey(subject);
    this.#make = make;
    this.#options = options;
    this.#basis = basis;
    // A click can add or remove a part of the form.
    for (const type of ["input", "change", "click"]) this.node.addEventListener(type, () => this.#save());
    this.#build(load(this.#key));
  }

  /** This is the key with which the draft was last posted, if the server has not been heard to take it. */
  get idempotencyKey() {
    return this.#idempotencyKey;
  }

  set idempotencyKey(idempotencyKey) {
    this.#idempotencyKey = idempotencyKey;
    const draft = load(this.#key);
    if (draft) store(this.#key, { ...draft, idempotencyKey });
  }

  /** Ends the draft, because the server has taken it. The form goes on showing it. */
  sent() {
    remove(this.#key);
    this.#restored = undefined;
    this.#idempotencyKey = undefined;
    this.#drawNote(false);
  }

  #discard() {
    remove(this.#key);
    this.#build(undefined);
    this.node.querySelector("input, select, textarea")?.focus();
  }

  #controls() {
    return [...this.#optionsNode.querySelectorAll("[name]")];
  }

  #optionValues() {
    return Object.fromEntries(this.#controls().map((control) => [control.name, control[propertyOf(control)]]));
  }

  #content() {
    return { state: this.form.state(), options: this.#optionValues() };
  }

  #build(draft) {
    this.#restored = draft;
    this.#idempotencyKey = draft?.idempotencyKey;
    this.form = this.#make(draft?.state);
    this.#optionsNode = element(h("div.stack.options", this.#options));
    this.#usualOptions = pretty(this.#optionValues());
    for (const control of this.#controls()) {
      const kept = draft?.options[control.name];
      if (kept === undefined || kept === control[propertyOf(control)]) continue;
      control[propertyOf(control)] = kept;
      control.closest("details")?.setAttribute("open", "");
    }
    this.#last = pretty(this.#content());
    render(this.node, this.form.node, this.#optionsNode, this.#note);
    this.#drawNote(Boolean(draft));
  }

  #save() {
    const content = this.#content();
    const text = pretty(content);
    if (text === this.#last) return;
    this.#last = text;
    const isTyped = content.state !== undefined || pretty(content.options) !== this.#usualOptions;
    const basis = this.#restored?.basis ?? this.#basis;
    if (isTyped) store(this.#key, { ...content, basis, idempotencyKey: this.#idempotencyKey, text: typedText(this.node) });
    else remove(this.#key);
    this.#drawNote(isTyped);
  }

  #drawNote(hasDraft) {
    const isOutdated = hasDraft && this.#restored && this.#restored.basis !== this.#basis;
    render(this.#note,
      isOutdated && h("p.warning", { role: "alert" }, "The value has changed since you began this draft. Discard the draft to see the new value."),
      hasDraft && h("p.muted", this.#status(), " ", button("Discard", () => this.#discard(), { class: "link" })));
  }

  #status() {
    if (unstored.has(this.#key)) return "This draft is too large to survive a reload.";
    return this.#restored ? "Your unsent draft is restored." : "Your draft is kept in this tab.";
  }
}
