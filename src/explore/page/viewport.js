// Panning and zooming the graph, by mouse, touch and keyboard.

import { byId } from "./dom.js";

const viewport = byId("viewport");
const graph = byId("graph");

const ZOOM_STEP = 1.4;
const PAN_STEP = 80;
/** A press that moves further than this is a drag, and not a click. */
const DRAG = 4;

const place = { x: 0, y: 0, scale: 1 };
/** Until the reader moves the graph, it is kept fitted to the window. */
let isFitted = true;

/** Fits the graph again after a change, unless the reader has moved it. */
export function settle() {
  if (!isFitted) return;
  const scale = fittingScale();
  const spare = (/** @type {number} */ room, /** @type {number} */ size) => (room - size * scale) / 2;
  move(spare(viewport.clientWidth, graph.offsetWidth), spare(viewport.clientHeight, graph.offsetHeight), scale);
  isFitted = true;
}

/**
 * Brings a part of the graph to the middle, at a size that can be read.
 * @param {Element} element
 */
export function centre(element) {
  zoom(Math.max(1, 1 / place.scale));
  const [part, whole] = [element.getBoundingClientRect(), viewport.getBoundingClientRect()];
  pan((whole.left + whole.right - part.left - part.right) / 2, (whole.top + whole.bottom - part.top - part.bottom) / 2);
}

function fit() {
  isFitted = true;
  settle();
}

function fittingScale() {
  return Math.min(
    1.4,
    viewport.clientWidth / (graph.offsetWidth + 24),
    viewport.clientHeight / (graph.offsetHeight + 24),
  );
}

/** @type {(x: number, y: number, scale: number) => void} */
function move(x, y, scale) {
  Object.assign(place, { x, y, scale });
  graph.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
  isFitted = false;
}

/** @type {(right: number, down: number) => void} */
function pan(right, down) {
  move(place.x + right, place.y + down, place.scale);
}

/** @param {number} factor about a point that stays where it is */
function zoom(factor, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) {
  const scale = Math.min(4, Math.max(fittingScale() / 2, place.scale * factor));
  const change = scale / place.scale;
  move(x + (place.x - x) * change, y + (place.y - y) * change, scale);
}

/** @type {Record<string, (() => void) | undefined>} */
const keys = {
  ArrowLeft: () => pan(PAN_STEP, 0),
  ArrowRight: () => pan(-PAN_STEP, 0),
  ArrowUp: () => pan(0, PAN_STEP),
  ArrowDown: () => pan(0, -PAN_STEP),
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  0: fit,
};

viewport.addEventListener("keydown", (event) => {
  const action = keys[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

viewport.addEventListener("wheel", (event) => {
  event.preventDefault();
  const { left, top } = viewport.getBoundingClientRect();
  // A pinch on a trackpad comes as small steps with Ctrl held.
  zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), event.clientX - left, event.clientY - top);
});

/** @type {{x: number, y: number} | null} */
let grip = null;

viewport.addEventListener("pointerdown", (event) => {
  grip = { x: event.clientX, y: event.clientY };
});

viewport.addEventListener("pointermove", (event) => {
  if (event.buttons !== 1) grip = null;
  if (!grip || !event.isPrimary) return;
  const [right, down] = [event.clientX - grip.x, event.clientY - grip.y];
  if (!viewport.hasPointerCapture(event.pointerId) && Math.hypot(right, down) < DRAG) return;
  // The click that ends the drag then goes to the viewport, and not to the state under the pointer.
  viewport.setPointerCapture(event.pointerId);
  grip = { x: event.clientX, y: event.clientY };
  pan(right, down);
});

graph.addEventListener("focusin", ({ target }) => {
  if (!(target instanceof Element) || !target.matches(":focus-visible")) return;
  const [part, whole] = [target.getBoundingClientRect(), viewport.getBoundingClientRect()];
  const isOut =
    part.left < whole.left || part.right > whole.right || part.top < whole.top || part.bottom > whole.bottom;
  if (isOut || place.scale < 0.5) centre(target);
});

byId("zoom-in").addEventListener("click", () => zoom(ZOOM_STEP));
byId("zoom-out").addEventListener("click", () => zoom(1 / ZOOM_STEP));
byId("fit").addEventListener("click", fit);
new ResizeObserver(settle).observe(viewport);
