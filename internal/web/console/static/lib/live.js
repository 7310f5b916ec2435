// Keeps the page that is shown up to date. A page is {title, load, view}: load fetches, and view describes.

import { h, render } from "./dom.js";

const [SHORTEST_PAUSE, LONGEST_PAUSE] = [2000, 15_000];
const main = document.getElementById("page");
let shown = null;

/** Replaces the page. If the server stops accepting the token, `refused` is called. */
export async function show(page, refused) {
  clearTimeout(shown?.timer);
  shown = { page, refused, round: 0 };
  document.title = `${page.title} · bpelrun`;
  render(main);
  await refresh();
}

export const isShown = (page) => shown?.page === page;

/** Loads the page's data now, and again after a pause. */
export async function refresh() {
  const mine = shown;
  const round = ++mine.round;
  const began = performance.now();
  clearTimeout(mine.timer);
  let outcome;
  try {
    outcome = { data: await mine.page.load(), problem: null };
  } catch (problem) {
    outcome = { problem };
  }
  if (mine !== shown || round !== mine.round) return;
  if (outcome.problem?.status === 401) return mine.refused?.();
  Object.assign(mine, outcome);
  // A page that is costly to load asks less often, so that watching an instance does not slow it down.
  const pause = Math.min(LONGEST_PAUSE, Math.max(SHORTEST_PAUSE, 4 * (performance.now() - began)));
  mine.timer = setTimeout(() => document.hidden || refresh(), pause);
  redraw();
  if (!outcome.problem) main.dispatchEvent(new Event("refreshed"));
}

/** Describes the page again from the data that it has. */
export function redraw() {
  const { page, data, problem } = shown;
  const focused = main.contains(document.activeElement) && document.activeElement;
  const section = focused && focused.closest("section");
  render(main,
    problem && h("div.problem", { role: "alert" }, problem.message, data && h("p.muted", "What is shown below may be out of date.")),
    data && page.view(data));
  // When the focused row goes, the keyboard carries on from its section and not from the top.
  if (focused && !focused.isConnected) (section?.isConnected ? section : main).focus({ preventScroll: true });
}

document.addEventListener("visibilitychange", () => shown && !document.hidden && refresh());
