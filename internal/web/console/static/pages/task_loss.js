// Tells a user that a task is no longer theirs to complete, and keeps what they have typed for them to copy.

import { answerSubject } from "../forms/answer.js";
import { discardDraft, draftText } from "../forms/drafts.js";
import { h } from "../lib/dom.js";
import { redraw } from "../lib/live.js";
import { button, verbatim } from "../lib/widgets.js";

const REFUSALS = {
  403: "Someone else has taken this task, or it is meant for other people.",
  404: "This task is no longer open. Someone has completed it, or the process has withdrawn it.",
};

/** Says what it means that the server refuses to show a task. It returns undefined for any other problem. */
export const lossFrom = (problem) => REFUSALS[problem.status];

/** Says why a task that the user can still see is not theirs. */
export const lossOf = ({ owner }) => (owner ? `This task now belongs to ${owner}.` : "This task is no longer offered to you.");

export const unsentText = (id) => draftText(answerSubject(id));

/** The notice stays on the screen however long the page is. */
export function lossNotice(id, loss) {
  const text = unsentText(id);
  function discard() {
    discardDraft(answerSubject(id));
    redraw();
  }
  return h("div.warning.loss", { key: "loss", role: "alert" },
    h("p", h("strong", loss), text !== undefined && " Your answer is kept here for you to copy."),
    text && verbatim(text),
    h("p.actions", h("a", { href: "#/tasks" }, "Back to the tasks"), text !== undefined && button("Discard my answer", discard)));
}
