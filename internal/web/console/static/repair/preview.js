// A dialog that first finds out what an action would do, and then offers to do just that.

import { explain, modal, notify } from "../lib/dialog.js";
import { element, h, render } from "../lib/dom.js";
import { refresh } from "../lib/live.js";
import { button } from "../lib/widgets.js";

/**
 * `preview(job)` returns {content, offer?}, where an offer is {verb, run}. `run(job)` returns {content}, or {notice} to
 * close the dialog with. A job is {show, signal}: `show` displays its progress, and the signal aborts when the dialog closes.
 * `fields` are the controls that the preview depends on, so a change to one withdraws the offer.
 */
export function previewDialog({ title, intro, fields, again, preview }) {
  modal(title, ({ close, signal }) => {
    const inputs = element(h("div.stack.inputs", { oninput: withdraw, onchange: withdraw }, fields));
    const outcome = element(h("div.stack.outcome", { "aria-live": "polite" }));
    const buttons = element(h("div.actions.submit"));
    const job = { signal, show: (progress) => render(outcome, progress) };
    let offer;
    let busy = false;
    let changed = false; // This is whether a field has changed since the last preview began.

    function drawButtons() {
      render(buttons,
        changed && h("span.muted", "The plan has changed since the preview."),
        button("Close", close),
        h("button", { "aria-busy": busy && "true" }, again),
        offer && !changed && button(offer.verb, accept, { class: "danger" }));
    }

    function withdraw() {
      changed = true;
      drawButtons();
    }

    async function perform(work) {
      busy = true;
      offer = undefined;
      drawButtons();
      job.show(h("p.muted", "Waiting for the server…"));
      const result = await work(job).catch((problem) => ({ content: explain(problem) }));
      busy = false;
      offer = result.offer;
      render(outcome, result.content);
      drawButtons();
      if (!result.notice) return;
      close();
      notify(result.notice);
    }

    function check(event) {
      event?.preventDefault();
      if (busy) return;
      changed = false;
      perform(preview);
    }

    async function accept() {
      inputs.inert = true;
      // The button that has the focus is about to go.
      buttons.querySelector("button:not([type])").focus();
      await perform(offer.run);
      inputs.inert = false;
      refresh();
    }

    check();
    return h("form.stack.preview", { onsubmit: check }, intro, inputs, outcome, buttons);
  });
}
