// A frame in which a drawing can be zoomed and moved. It scrolls as any element does, so the wheel, the arrow keys and
// one finger need no code here. It looks after itself, so a redraw of the page changes nothing in it.

import { element, h, render } from "./dom.js";
import { button } from "./widgets.js";

const SMALLEST_SCALE = 0.1;
const LARGEST_SCALE = 4;
const ZOOM_STEP = 1.25;
const WHEEL_PIXELS_PER_STEP = 40;
const PADDING = 12; // of the frame, as in diagram.css
const MARGIN = 16; // between the frame and something that is brought into view
const HELP = "Drag or use the arrow keys to move. Zoom with Ctrl and the wheel, or with + and -. 0 gives the actual size, and F fits.";

function middleOf({ left, top, width, height }) {
  return { x: left + width / 2, y: top + height / 2 };
}

/** The middle between two fingers, and how far apart they are. */
function pinchOf([first, second]) {
  return {
    x: (first.clientX + second.clientX) / 2,
    y: (first.clientY + second.clientY) / 2,
    span: Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY),
  };
}

export class Viewport {
  frame = element(h("div.diagram", { tabindex: 0, role: "group", "aria-label": "Drawing", "aria-description": HELP }));
  tools = element(h("span.zoom", { role: "group", "aria-label": "Zoom", title: HELP }));
  #svg;
  #scale = 1;
  #isFitted = false;
  #pinch; // as it was at the last move of two fingers

  constructor() {
    const { frame } = this;
    frame.addEventListener("keydown", (event) => this.#onKey(event));
    frame.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#startDrag(event));
    frame.addEventListener("pointermove", (event) => this.#drag(event));
    frame.addEventListener("touchstart", (event) => this.#onTouch(event), { passive: false });
    frame.addEventListener("touchmove", (event) => this.#onTouch(event), { passive: false });
    new ResizeObserver(() => this.#keepFitted()).observe(frame);
  }

  show(svg) {
    this.#svg = svg;
    // The frame takes its height from the drawing's actual size, so that zooming moves nothing else on the page.
    this.frame.style.containIntrinsicHeight = `${this.#size.height}px`;
    this.frame.replaceChildren(svg);
    this.#setScale(this.#scale);
    this.#keepFitted();
  }

  get #size() {
    return this.#svg.viewBox.baseVal;
  }

  get #fittingScale() {
    const across = (this.frame.offsetWidth - 2 * PADDING) / this.#size.width;
    const down = (this.frame.offsetHeight - 2 * PADDING) / this.#size.height;
    return Math.min(1, across, down);
  }

  #setScale(scale) {
    this.#scale = scale;
    this.#svg.style.width = `${Math.floor(this.#size.width * scale)}px`;
    this.#svg.style.height = `${Math.floor(this.#size.height * scale)}px`;
    const percent = `${Math.round(100 * scale)}%`;
    render(this.tools,
      button("−", () => this.#zoomBy(1 / ZOOM_STEP), { "aria-label": "Zoom out", "data-repeats": true }),
      button(percent, () => this.#zoomTo(1), { "aria-label": "Actual size", "aria-description": `Now ${percent}`, class: "scale" }),
      button("+", () => this.#zoomBy(ZOOM_STEP), { "aria-label": "Zoom in", "data-repeats": true }),
      button("Fit", () => this.#toggleFit(), { "aria-pressed": String(this.#isFitted) }));
  }

  /** The part of the drawing that is at a point of the window stays there. */
  #zoomTo(scale, fixed = middleOf(this.frame.getBoundingClientRect())) {
    const smallest = Math.min(SMALLEST_SCALE, this.#fittingScale);
    const before = this.#svg.getBoundingClientRect();
    this.#isFitted = false;
    this.#setScale(Math.max(smallest, Math.min(scale, LARGEST_SCALE)));
    const after = this.#svg.getBoundingClientRect();
    const movedX = after.left + (after.width * (fixed.x - before.left)) / before.width;
    const movedY = after.top + (after.height * (fixed.y - before.top)) / before.height;
    this.frame.scrollBy(movedX - fixed.x, movedY - fixed.y);
  }

  #zoomBy(factor, fixed) {
    this.#zoomTo(this.#scale * factor, fixed);
  }

  #toggleFit() {
    if (this.#isFitted) {
      this.#zoomTo(1);
      return;
    }
    this.#isFitted = true;
    this.#keepFitted();
  }

  #keepFitted() {
    if (this.#isFitted && this.frame.isConnected) this.#setScale(this.#fittingScale);
  }

  #onKey(event) {
    const isBrowsersShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (isBrowsersShortcut) return;
    const key = event.key.toLowerCase();
    if (key === "+" || key === "=") this.#zoomBy(ZOOM_STEP);
    else if (key === "-") this.#zoomBy(1 / ZOOM_STEP);
    else if (key === "0") this.#zoomTo(1);
    else if (key === "f") this.#toggleFit();
    else return;
    event.preventDefault();
  }

  /** A pinch on a touchpad also arrives as the wheel with Ctrl. */
  #onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const steps = Math.max(-1, Math.min(-event.deltaY / WHEEL_PIXELS_PER_STEP, 1));
    this.#zoomBy(ZOOM_STEP ** steps, { x: event.clientX, y: event.clientY });
  }

  #onTouch(event) {
    const previous = this.#pinch;
    this.#pinch = event.touches.length === 2 ? pinchOf(event.touches) : undefined;
    if (!this.#pinch) return;
    if (event.cancelable) event.preventDefault();
    if (event.type === "touchstart" || !previous?.span) return;
    this.#zoomBy(this.#pinch.span / previous.span, previous);
    this.frame.scrollBy(previous.x - this.#pinch.x, previous.y - this.#pinch.y);
  }

  #startDrag(event) {
    const { left, top } = this.frame.getBoundingClientRect();
    const isOnScrollbar = event.clientX - left >= this.frame.clientWidth || event.clientY - top >= this.frame.clientHeight;
    const isMainButton = event.pointerType === "mouse" && event.button === 0;
    if (isMainButton && !isOnScrollbar) this.frame.setPointerCapture(event.pointerId);
  }

  #drag(event) {
    if (this.frame.hasPointerCapture(event.pointerId)) this.frame.scrollBy(-event.movementX, -event.movementY);
  }

  /** Scrolls a part of the drawing to the middle. Of one that is too large, it shows the top left corner. */
  centre(part) {
    const inner = part.getBoundingClientRect();
    const outer = this.frame.getBoundingClientRect();
    this.frame.scrollBy(
      inner.left - outer.left - Math.max(MARGIN, (outer.width - inner.width) / 2),
      inner.top - outer.top - Math.max(MARGIN, (outer.height - inner.height) / 2));
  }

  /** Scrolls to a part of the drawing, unless its beginning can be seen. */
  reveal(part) {
    const inner = part.getBoundingClientRect();
    const outer = this.frame.getBoundingClientRect();
    const isSeenAcross = inner.left >= outer.left && inner.left + Math.min(inner.width, outer.width / 2) <= outer.right;
    const isSeenDown = inner.top >= outer.top && inner.top + Math.min(inner.height, outer.height / 2) <= outer.bottom;
    if (!isSeenAcross || !isSeenDown) this.centre(part);
  }
}
