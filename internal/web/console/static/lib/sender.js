// Posts the messages of one dialog, so that a message counts once however often its button is pressed. Its key stays with
// the draft, which outlives the dialog.

import { get, path, Problem, request } from "./api.js";
import { element, h, render } from "./dom.js";
import { can } from "./session.js";
import { keys } from "./widgets.js";

const KEY_REUSED = 422;
const WATCH_PAUSE = 1000;

// crypto.randomUUID is missing on a page that is not served over HTTPS.
const newKey = () => `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;

/** Says in words where a message goes. `target` is as for Sender. */
export const addressee = (process, target) => target?.name ?? (target?.version ? `${process} v${target.version}` : process);

export class Sender {
  #process;
  #target;
  #draft;
  #key;
  #arrived; // This is the message that is known to have used the key.

  /** This belongs into the dialog. It says that a message was a repeat, or why a request waits. */
  node = element(h("div.remark", { "aria-live": "polite" }));

  /**
   * `target`, if there is one, is {instance, name} or {version}. The server refuses a message that would go elsewhere.
   * `draft` is the DraftedForm in which the messages are typed.
   */
  constructor(process, target, draft) {
    this.#draft = draft;
    this.#key = draft.idempotencyKey ?? newKey();
    this.#process = process;
    this.#target = target;
  }

  /** Returns the Response. `content` is {body, type}, and `key` an idempotency key that the user has chosen. */
  async post(operation, content, { key, signal } = {}) {
    // A request with a key outlives its dialog, and could later take the reply that a real client needs.
    const needsKey = !key && (operation.oneWay || operation.starts);
    const message = `${operation.name} ${content.body}`;
    const isRepeat = needsKey && message === this.#arrived;
    if (this.#arrived !== undefined && !isRepeat) {
      this.#key = newKey();
      this.#arrived = undefined;
    }
    const sentKey = needsKey ? this.#key : key;
    if (needsKey) this.#draft.idempotencyKey = sentKey;
    const stopWatching = this.#watch(operation, Boolean(sentKey));
    let remark;
    try {
      const response = await request("POST", path`v1/processes/${this.#process}/operations/${operation.name}`, {
        ...content,
        query: { partnerLink: operation.partnerLink, instance: this.#target?.instance, version: this.#target?.version },
        headers: sentKey ? { "Idempotency-Key": sentKey } : {},
        signal,
      });
      if (needsKey) this.#arrived = message;
      remark = isRepeat && h("p.warning", "This message was posted before, and counts once. The answer is the one from then.");
      return response;
    } catch (problem) {
      throw needsKey ? this.#explain(problem) : problem;
    } finally {
      stopWatching();
      render(this.node, remark);
    }
  }

  #explain(problem) {
    const { status } = problem;
    if (status === KEY_REUSED) {
      this.#key = newKey();
      return new Problem({ status, detail: "Your earlier message did arrive, so this changed one was not sent. To send it as well, press the button again." });
    }
    const isOutcomeUnknown = status === 0 || status === 503 || status === 504;
    if (!isOutcomeUnknown) return problem;
    return new Problem({ status, detail: `${problem.message}\nThe message may have arrived. It is safe to press the button again, as it counts once.` });
  }

  /** Shows why a request has no reply yet, until the function that it returns is called. */
  #watch(operation, hasKey) {
    render(this.node);
    if (operation.oneWay) return () => {};
    let isWaiting = true;
    const look = async () => {
      const held = can("read") ? await this.#heldLike(operation).catch(() => null) : null;
      if (!isWaiting) return;
      render(this.node, h("div.warning",
        held
          ? h("p", `The newest ${operation.name} `, keys(held.keys), ` is held: ${held.reason}.`)
          : h("p", "The process has not replied yet. A request is held until the process comes to an activity that takes it."),
        h("p", hasKey ? "The request stays with the server if you close this dialog." : "Closing this dialog withdraws a request that is still held.")));
      timer = setTimeout(look, 2 * WATCH_PAUSE);
    };
    let timer = setTimeout(look, WATCH_PAUSE);
    return () => {
      isWaiting = false;
      clearTimeout(timer);
    };
  }

  async #heldLike({ name }) {
    const { items } = await get("v1/messages", { process: this.#process, instance: this.#target?.instance, state: "held", limit: 1000 });
    return items.findLast(({ operation }) => operation === name);
  }
}
