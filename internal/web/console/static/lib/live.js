// Keeps the page that is shown up to date. A page is {title, load, view}: load fetches, and view describes.

import { h, render } from "./dom.js";
import { whenNotAiming } from "./pointer.js";

const [SHORTEST_PAUSE, LONGEST_PAUSE] = [2000, 15_000];
// A server that is stopped keeps its connections open, so only the time tells.
const PATIENCE = 3000;
const main = document.getElementById("page");
const loading = h("p.muted", { role: "status" }, "Loading…");
const stalled = h("p.warning.stalled", { role: "alert" }, "The server is not answering. The page keeps waiting, and may be out of date.");
let shown = null;

/** Replaces the page. If the server stops accepting the token, `refused` is called. */
export async function show(page, refused) {
  clearTimeout(shown?.timer);
  shown = { page, refused, round: 0 };
  document.title = `${page.title} · bpelrun`;
  render(main, loading);
  await refresh();
}

export const isShown = (page) => shown?.page === page;

/** Loads the page's data now, and again after a pause. */
export const refresh = () => load((draw) => draw());

/** `schedule` decides when the page is drawn from the new data. */
async function load(schedule) {
  const mine = shown;
  const round = ++mine.round;
  const began = performance.now();
  clearTimeout(mine.timer);
  const watchdog = setTimeout(() => noteStalled(mine, round), PATIENCE);
  let outcome;
  try {
    outcome = { data: await mine.page.load(), problem: null };
  } catch (problem) {
    outcome = { problem };
  }
  clearTimeout(watchdog);
  if (mine !== shown || round !== mine.round) return;
  if (outcome.problem?.status === 401) return mine.refused?.();
  Object.assign(mine, outcome, { isStalled: false });
  // A page that is costly to load asks less often, so that watching an instance does not slow it down.
  const pause = Math.min(LONGEST_PAUSE, Math.max(SHORTEST_PAUSE, 4 * (performance.now() - began)));
  mine.timer = setTimeout(() => document.hidden || load(whenNotAiming), pause);
  schedule(redraw);
  if (!outcome.problem) main.dispatchEvent(new Event("refreshed"));
}

function noteStalled(mine, round) {
  if (mine !== shown || round !== mine.round) return;
  mine.isStalled = true;
  redraw();
}

/** Describes the page again from the data that it has. */
export function redraw() {
  const { page, data, problem, isStalled } = shown;
  const focused = main.contains(document.activeElement) && document.activeElement;
  const section = focused && focused.closest("section");
  render(main,
    problem && h("div.problem", { role: "alert" }, problem.message, data && h("p.muted", "What is shown below may be out of date.")),
    data ? page.view(data) : !problem && loading,
    isStalled && stalled);
  // When the focused row goes, the keyboard carries on from its section and not from the top.
  if (focused && !focused.isConnected) (section?.isConnected ? section : main).focus({ preventScroll: true });
}

document.addEventListener("visibilitychange", () => shown && !document.hidden && refresh());
