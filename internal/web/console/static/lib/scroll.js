// Returns to where a page was scrolled. The browser cannot do that, because a page is empty until its data has come.

import { note, noted } from "./place.js";

// Browsers limit how often the history may be changed, so the position is noted only once scrolling pauses.
const PAUSE = 100;

let timer;
let awaited = null;

function notePosition() {
  clearTimeout(timer);
  if (!awaited && scrollY !== (noted("scroll") ?? 0)) note("scroll", scrollY);
}

/** Takes the promise that a page is drawn, and then scrolls to where the user had left it, or to the top. */
export async function restoreScroll(drawn) {
  const position = noted("scroll") ?? 0;
  awaited = drawn;
  await drawn;
  if (awaited !== drawn) return;
  awaited = null;
  scrollTo(0, position);
}

history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  clearTimeout(timer);
  timer = setTimeout(notePosition, PAUSE);
});
// A click may leave the page before the pause is over.
addEventListener("click", notePosition, { capture: true });
addEventListener("popstate", () => clearTimeout(timer));
