// Shares a sign-in between the tabs of one console. The token goes from tab to tab, and never into lasting storage.

import { token } from "./api.js";

const PREFIX = "bpelrun.";
// A visit lasts from a sign-in to the next sign-out. Its name is no secret. It tells a tab that was asleep, or on another
// site, that it has missed a sign-out.
const VISIT = `${PREFIX}visit ${location.pathname}`;
const ANSWER_TIME = 300;

const channel = new BroadcastChannel(`bpelrun ${location.pathname}`);
let takeToken = null;
let hasAsked = false;

/** Notes that this tab has been given a token. */
export function joinVisit() {
  takeToken = null;
  const visit = localStorage.getItem(VISIT) ?? String(Date.now());
  localStorage.setItem(VISIT, visit);
  sessionStorage.setItem(VISIT, visit);
}

export function hasMissedSignOut() {
  const visit = sessionStorage.getItem(VISIT);
  return visit !== null && visit !== localStorage.getItem(VISIT);
}

/** Removes all that the console has kept in this tab. */
export function forgetVisit() {
  takeToken = null;
  hasAsked = true;
  for (const name of Object.keys(sessionStorage)) {
    if (name.startsWith(PREFIX)) sessionStorage.removeItem(name);
  }
}

export function signOutOtherTabs() {
  localStorage.removeItem(VISIT);
  channel.postMessage({ kind: "signed out" });
}

/**
 * Asks the other tabs for their token, and waits a moment for it. `received` is called when it has come, however late.
 * A tab asks only once, because the token that it gets may be one that the server refuses.
 */
export async function askOtherTabs(received) {
  if (hasAsked || localStorage.getItem(VISIT) === null) return false;
  hasAsked = true;
  channel.postMessage({ kind: "question" });
  return new Promise((resolve) => {
    setTimeout(() => resolve(false), ANSWER_TIME);
    takeToken = (secret) => {
      token.set(secret);
      joinVisit();
      resolve(true);
      received();
    };
  });
}

function answer() {
  if (token.get() && !hasMissedSignOut()) channel.postMessage({ kind: "answer", secret: token.get() });
}

/** Answers the other tabs from now on, and calls `signedOut` when the user signs out in one of them. */
export function listenToOtherTabs(signedOut) {
  channel.onmessage = ({ data }) => {
    // Tabs may have different users. The one in front, where the link was clicked, answers first.
    if (data.kind === "question") setTimeout(answer, document.hidden ? ANSWER_TIME / 3 : 0);
    if (data.kind === "answer") takeToken?.(data.secret);
    if (data.kind === "signed out") signedOut();
  };
}
