// Dialogs, and the notice that says what an action did. Both are outside the page, so a refresh leaves them alone.

import { element, h, render } from "./dom.js";
import { refresh } from "./live.js";
import { button, fault } from "./widgets.js";

let fading;
// This ends once the page shows what the last button did. A form waits for it, or the user's own change would make it stale.
let lastAction;

export const clearNotice = () => render(document.getElementById("notice"));

export function notify(text) {
  render(document.getElementById("notice"), h("p", text));
  clearTimeout(fading);
  fading = setTimeout(clearNotice, 6000);
}

export const explain = (problem) => h("div.problem", { role: "alert" }, problem.message, problem.fault && fault(problem.fault));

/**
 * A form that runs `submit` once at a time. What that returns is shown below the content, and so is what it
 * throws, with the input still there to correct.
 */
export function actionForm({ content, verb, danger, submit, beside }) {
  const outcome = element(h("div.outcome", { "aria-live": "polite" }));
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    render(outcome, h("p.muted", "Waiting for the server…"));
    try {
      await Promise.allSettled([lastAction]);
      render(outcome, await submit(event.target.elements));
    } catch (problem) {
      render(outcome, explain(problem));
    }
    busy = false;
    outcome.scrollIntoView({ block: "nearest" });
  }
  return element(h("form.stack", { onsubmit }, content, outcome,
    h("div.actions.submit", beside, verb && h("button", { class: danger ? "danger" : "primary" }, verb))));
}

/** Opens a modal dialog around what `content({close, signal})` returns. The signal aborts when the dialog closes. */
export function modal(title, content) {
  const closed = new AbortController();
  const close = () => box.close();
  const box = element(h("dialog", { "aria-label": title }, h("h2", title), content({ close, signal: closed.signal })));
  // Also removes a dialog whose link leads to another page.
  addEventListener("hashchange", close, { signal: closed.signal });
  box.onclose = () => {
    closed.abort();
    box.remove();
  };
  document.body.append(box);
  box.showModal();
  box.querySelector("input, select, textarea")?.focus();
}

// After a refusal, the page behind a dialog shows how things are now.
function refreshAndThrow(problem) {
  refresh();
  throw problem;
}

/**
 * Opens a dialog with a form. `submit(fields, signal)` returns a string to close it with that notice, or a description to
 * show in it. The signal aborts when the dialog closes.
 */
export function dialog({ title, submit, ...form }) {
  modal(title, ({ close, signal }) => actionForm({
    ...form,
    beside: button("Close", close),
    async submit(fields) {
      const result = await Promise.resolve(submit(fields, signal)).catch(refreshAndThrow);
      if (typeof result === "string") {
        close();
        notify(result);
      }
      refresh();
      return result;
    },
  }));
}

/** A button that does something at once. `run` returns the notice, if there is one. */
export function action(text, run, props) {
  async function perform() {
    try {
      const notice = await run();
      if (notice) notify(notice);
    } catch (problem) {
      dialog({ title: `${text.replace("…", "")} failed`, content: explain(problem) });
    }
    await refresh();
  }

  return button(text, async ({ currentTarget }) => {
    if (currentTarget.ariaBusy) return;
    currentTarget.ariaBusy = "true";
    lastAction = perform();
    await lastAction;
    currentTarget.ariaBusy = null;
  }, props);
}

/** A button that asks first, for what cannot be undone. `run` returns the notice. */
export function confirmed(verb, title, consequence, run) {
  const ask = () => dialog({ title, content: h("p", consequence), verb, danger: true, submit: run });
  return button(`${verb}…`, ask);
}
