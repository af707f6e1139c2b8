// What only the page's own world can observe: closed shadow roots, listeners, and effects that do not change the DOM.

import { currentAction, getCause } from "./causality.js";
import { sendMessage, sendNode } from "./channel.js";
import { recordListener } from "./input_events.js";
import { apply, chainPromise, document, enqueueMicrotask, WeakRef } from "./intrinsics.js";
import { observeMethod, wrapMethod } from "./patch.js";
import { startWork } from "./pending_work.js";
import { propagateCause } from "./requests.js";

/** @import { NodeEventName } from "../messages.js" */

/** @type {Record<string, NodeEventName | undefined>} */
const LISTENER_EVENTS = Object.assign(Object.create(null), {
  keypress: "keyListener",
  wheel: "wheelListener",
  click: "clickListener",
  dblclick: "clickListener",
  mousedown: "clickListener",
  mouseup: "clickListener",
  pointerdown: "clickListener",
});
const DRAWING_METHODS =
  "fill fillRect fillText stroke strokeRect clearRect drawImage putImageData drawArrays drawElements".split(" ");

/**
 * The nodes to report once the probe has connected, and null after that.
 * @type {[NodeEventName, WeakRef<EventTarget>][] | null}
 */
let queuedNodes = [];
let hasCanvasHooks = false;

/**
 * @param {NodeEventName} eventName
 * @param {EventTarget} node
 */
function reportNode(eventName, node) {
  if (queuedNodes) queuedNodes.push([eventName, new WeakRef(node)]);
  else sendNode(eventName, node);
}

export function flushQueuedNodes() {
  const entries = queuedNodes ?? [];
  queuedNodes = null;
  for (const [eventName, reference] of entries) {
    const node = reference.deref();
    if (node) sendNode(eventName, node);
  }
}

/**
 * @param {string} effect
 * @param {EventTarget} [node]
 */
function reportSideEffect(effect, node) {
  if (currentAction) sendMessage("sideEffect", { effect }, node);
}

export function installElementHooks() {
  observeMethod(Element.prototype, "attachShadow", (_host, _args, root) => reportNode("shadowRoot", root));
  observeMethod(EventTarget.prototype, "addEventListener", (target, args) => {
    const eventName = typeof args[0] === "string" && LISTENER_EVENTS[args[0]];
    if (eventName && target instanceof Element) reportNode(eventName, target);
    recordListener(args[0], target ?? window);
  });
  for (const type of ["keydown", "keyup", "keypress"]) {
    for (const target of [HTMLElement.prototype, Document.prototype, window])
      observeMethod(target, `on${type}`, (receiver) => recordListener(type, receiver ?? window), "set");
  }
  for (const { prototype } of [HTMLElement, SVGElement]) {
    for (const [type, eventName] of Object.entries(LISTENER_EVENTS)) {
      observeMethod(
        prototype,
        `on${type}`,
        (target, args) => args[0] && eventName && reportNode(eventName, target),
        "set",
      );
    }
  }
}

export function installSideEffectHooks() {
  observeMethod(HTMLInputElement.prototype, "value", (input) => reportSideEffect("value", input), "set");
  for (const name of ["put", "add", "delete", "clear"])
    observeMethod(IDBObjectStore.prototype, name, () => reportSideEffect("storage"));
  for (const name of ["write", "writeText"]) {
    wrapMethod(window.Clipboard?.prototype, name, (original, receiver, args) => {
      const written = propagateCause(apply(original, receiver, args), startWork(getCause(), "worker"));
      return chainPromise(written, () => reportSideEffect("clipboard"));
    });
  }
  for (const name of ["play", "pause"])
    observeMethod(HTMLMediaElement.prototype, name, () => reportSideEffect("media"));
  const reportScrollCall = () => reportSideEffect("scrollCall");
  for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) {
    for (const owner of [window, Element.prototype]) observeMethod(owner, name, reportScrollCall);
  }
  for (const name of ["scrollTop", "scrollLeft"]) observeMethod(Element.prototype, name, reportScrollCall, "set");
  observeMethod(window, "print", () => reportSideEffect("print dialog"));
}

/** Drawing is hot code, so it is patched only when an action starts on a page with a canvas. */
export function installCanvasHooks() {
  if (hasCanvasHooks || !document.querySelector("canvas")) return;
  hasCanvasHooks = true;
  /** @type {EventTarget | null} */
  let lastCanvas = null;
  const reportDrawing = (/** @type {{ canvas: EventTarget }} */ { canvas }) => {
    if (!currentAction || canvas === lastCanvas) return;
    lastCanvas = canvas;
    enqueueMicrotask(() => {
      lastCanvas = null;
    });
    reportSideEffect("canvas", canvas);
  };
  for (const contextClass of [CanvasRenderingContext2D, window.WebGLRenderingContext, window.WebGL2RenderingContext]) {
    for (const name of DRAWING_METHODS) observeMethod(contextClass?.prototype, name, reportDrawing);
  }
}
