// Attribution of the events that trusted input dispatches.

import { attributeEvent, BACKGROUND, createCause, currentAction } from "./causality.js";
import { document, getElementFromPoint, getParentNode, WeakMap } from "./intrinsics.js";

const PRESS_EVENTS = `pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu keydown keypress keyup
  beforeinput input change wheel dragstart drag dragenter dragover drop dragend submit`.split(/\s+/);
const HOVER_EVENTS = `pointerover pointerenter pointerout pointerleave pointermove
  mouseover mouseenter mouseout mouseleave mousemove`.split(/\s+/);
/**
 * Events that accompany input, and the kinds of action for which they are the purpose and not a side effect.
 * @type {[string[], RegExp][]}
 */
const INCIDENTAL_EVENTS = [
  [HOVER_EVENTS, /hover|drag/],
  [["focus", "focusin"], /press|focus/],
  [["blur", "focusout"], /fill|press/],
  [["scroll", "scrollend"], /scroll|press/],
];

const MIN_ROOT_LISTENER_COUNT = 60;

/** @type {WeakMap<object, { count: number, hasKeyListener: boolean }>} */
const listenerSummaries = new WeakMap();
let hasAddedHoverListener = false;
let hasAddedKeyListener = false;

export const hasKeyListener = () => hasAddedKeyListener;

/**
 * Records that the page added a listener for `eventType` to `target`.
 * @param {string} eventType
 * @param {object} target
 */
export function recordListener(eventType, target) {
  const isKeyListener = eventType === "keydown" || eventType === "keyup" || eventType === "keypress";
  hasAddedHoverListener ||= HOVER_EVENTS.includes(eventType);
  hasAddedKeyListener ||= isKeyListener;
  const { count = 0, hasKeyListener = false } = listenerSummaries.get(target) ?? {};
  listenerSummaries.set(target, { count: count + 1, hasKeyListener: hasKeyListener || isKeyListener });
}

/** Whether the nearest key listener of the focused element is on a framework's root, which listens to every event. */
export function hasOnlyDelegatedKeyListener() {
  for (let node = /** @type {Node | null} */ (document.activeElement); node; node = getParentNode(node)) {
    const summary = listenerSummaries.get(node);
    if (summary?.hasKeyListener) return summary.count >= MIN_ROOT_LISTENER_COUNT;
  }
  return false;
}

/**
 * Whether the page may react when the pointer moves to the point.
 * @param {{ x: number, y: number }} options
 */
export function hasHoverListener({ x, y }) {
  const hasHandler = (/** @type {object} */ target) =>
    HOVER_EVENTS.some((type) => /** @type {Record<string, unknown>} */ (target)[`on${type}`]);
  if (hasAddedHoverListener || hasHandler(window)) return true;
  for (let node = getElementFromPoint(document, x, y); node; node = getParentNode(node)) {
    if (hasHandler(node)) return true;
  }
  return false;
}

/** @param {Event} event */
function attributePress(event) {
  if (!currentAction || !event.isTrusted || (event.type === "submit" && !currentAction.isGestureActive)) return;
  currentAction.isGestureActive ||= !currentAction.callbackCount;
  attributeEvent(event, createCause("action"));
}

/** Returns each event type with its listener for the window. */
export function createInputListeners() {
  /** @type {[string, (event: Event) => void][]} */
  const listeners = PRESS_EVENTS.map((type) => [type, attributePress]);
  for (const [types, actionKinds] of INCIDENTAL_EVENTS) {
    const attributeIncidentalEvent = (/** @type {Event} */ event) => {
      if (currentAction && event.isTrusted)
        attributeEvent(event, createCause(actionKinds.test(currentAction.kind) ? "action" : "soft"));
    };
    for (const type of types) listeners.push([type, attributeIncidentalEvent]);
  }
  for (const type of ["beforeunload", "pagehide", "visibilitychange"])
    listeners.push([type, (event) => attributeEvent(event, BACKGROUND)]);
  return listeners;
}
