// Makes a click hit what the user aimed at, and count once. It guards every control of the console, so no page need think of it.
// A control on which quick clicks are meant to add up, such as a step or a zoom, has the attribute data-repeats.

import { element, h, render } from "./dom.js";

const CONTROLS = "a, button, summary, input:is([type=checkbox], [type=radio])";
// A control that has just come under a resting pointer takes no click for this many milliseconds, as nobody has read it yet.
const READING_TIME = 800;
// A pointer that has moved within this many milliseconds is on its way to something.
const TRAVEL_TIME = 400;
// A hand that rests on a mouse still moves it by a few pixels.
const JITTER = 6;

const hint = element(h("p.hint", { role: "status", hidden: true }));
document.body.append(hint);

let position = null; // This is where the pointer has last come to.
let movedAt = -Infinity;
let aimedAt = null; // This is the control under the pointer, with its words.
let isAiming = false; // This is whether the user has put the pointer on that control, and not clicked yet.
let changedAt = -Infinity; // This is when the page last put another control under the pointer.
let heldUpdate = null;
let timer;

function say(text) {
  render(hint, text);
  hint.hidden = !text;
}

function controlUnderPointer() {
  const node = position && document.elementFromPoint(position.x, position.y)?.closest(CONTROLS);
  return node && { node, words: `${node.ariaLabel} ${node.textContent}` };
}

function noteChange() {
  const now = controlUnderPointer();
  const isSame = now?.node === aimedAt?.node && now?.words === aimedAt?.words;
  if (isSame) return;
  aimedAt = now;
  isAiming = false;
  changedAt = performance.now();
  release();
}

function noteMove({ clientX: x, clientY: y, pointerType }) {
  const hasTravelled = !position || Math.hypot(x - position.x, y - position.y) > JITTER;
  const control = document.elementFromPoint(x, y)?.closest(CONTROLS) ?? undefined;
  if (!hasTravelled && control === aimedAt?.node) return;
  position = { x, y };
  movedAt = performance.now();
  changedAt = -Infinity;
  aimedAt = controlUnderPointer();
  isAiming = pointerType !== "touch" && Boolean(aimedAt?.node.closest("main"));
  release();
}

function stopAiming() {
  isAiming = false;
  // The click or the key that has ended the aiming goes first.
  setTimeout(release);
}

function release() {
  clearTimeout(timer);
  const isTravelling = performance.now() - movedAt < TRAVEL_TIME;
  say(heldUpdate && isAiming ? "The page does not update while you point at a control." : null);
  if (!heldUpdate || isAiming) return;
  if (isTravelling) {
    timer = setTimeout(release, TRAVEL_TIME);
    return;
  }
  const update = heldUpdate;
  heldUpdate = null;
  update();
}

/** Runs an update that the user has not asked for, as soon as they are not aiming at anything. It replaces one that still waits. */
export function whenNotAiming(update) {
  heldUpdate = update;
  release();
}

function refuse(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function guardClick(event) {
  const control = event.target.closest?.(CONTROLS);
  const isByPointer = event.detail > 0;
  if (!control || !isByPointer) return;
  if (control.closest("[data-repeats]")) return stopAiming();
  if (event.detail > 1) return refuse(event);
  if (performance.now() - changedAt >= READING_TIME) return stopAiming();
  refuse(event);
  say("That click did nothing, because the page had just changed under the pointer.");
}

function guardKey(event) {
  stopAiming();
  const isHeldEnter = event.repeat && event.key === "Enter";
  if (isHeldEnter && event.target.matches("a, button, input") && !event.target.closest("[data-repeats]")) refuse(event);
}

function forgetPointer() {
  position = null;
  aimedAt = null;
  stopAiming();
}

function noteScroll() {
  aimedAt = controlUnderPointer();
  stopAiming();
}

addEventListener("click", guardClick, { capture: true });
addEventListener("keydown", guardKey, { capture: true });
addEventListener("pointermove", noteMove, { capture: true });
addEventListener("pointerdown", noteMove, { capture: true });
addEventListener("scroll", noteScroll, { capture: true });
addEventListener("blur", forgetPointer);
document.documentElement.addEventListener("pointerleave", forgetPointer);
new MutationObserver(noteChange).observe(document.body, { subtree: true, childList: true, characterData: true });
