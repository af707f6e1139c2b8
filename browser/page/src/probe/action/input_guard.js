// Stops input that would reach anything but the action's element, before the page receives it.

import { withCaches } from "../base/aria.js";
import { findClosest, getElementAtPoint, getFocusedElement, isVisible, isWithin } from "../base/dom.js";
import { clickListenerElements } from "../base/element_sets.js";
import { invalidatePageVersion } from "../base/page_version.js";
import { findCover, reachesElement } from "../elements/hit_test.js";
import { matchesIdentity } from "../elements/identity.js";
import { describeCover } from "../snapshot/lines.js";
import { ensureBaseline } from "./baseline.js";
import { currentAction } from "./context.js";

/** @import { ObstacleData } from "../../protocol.js" */
/** @import { ActionContext } from "./context.js" */

export const GUARDED_EVENTS = `pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu
  keydown keypress keyup beforeinput input change submit`.split(/\s+/);
const GESTURE_START_EVENT = /^(pointerdown|keydown|beforeinput)$/;

let isEnterDown = false;

/** @param {Event} event */
function getPointerTarget(event) {
  const { clientX, clientY } = /** @type {PointerEvent} */ (event);
  return getElementAtPoint(clientX, clientY);
}

/**
 * Returns why `event` would not reach the action's element, or null if it would.
 * @param {ActionContext} context
 * @param {Event} event
 * @returns {ObstacleData | null}
 */
function findObstacle({ element, identity, checkedUrl }, event) {
  if (checkedUrl && URL.parse(checkedUrl)?.pathname !== location.pathname) return { problem: "changed" };
  const isPointer = event.type === "pointerdown";
  const hit = isPointer ? getPointerTarget(event) : getFocusedElement();
  if (
    element &&
    identity &&
    (reachesElement(hit, element) || (!isPointer && hit !== document.body && isWithin(element, hit)))
  ) {
    return matchesIdentity(element, identity) ? null : { problem: "changed" };
  }
  const cover = (isPointer || !element) && findCover(hit, element ?? document.head);
  return cover ? describeCover(cover) : { problem: "moved" };
}

/**
 * The hover may have replaced the element with an identical one, which then becomes the action's element.
 * @param {ActionContext} action
 * @param {Event} event
 */
function followReplacement(action, event) {
  const { element, identity } = action;
  if (!element || !identity || element.isConnected) return;
  const replacement = findClosest(
    getPointerTarget(event),
    (candidate) => candidate.localName === element.localName && matchesIdentity(candidate, identity),
  );
  if (findClosest(replacement, (ancestor) => action.hoverAddedNodes.has(ancestor))) action.element = replacement;
}

/**
 * A button acts on release, so it must still be under the pointer. One that opens a popup may act earlier.
 * @param {Element} element
 * @param {Event} event
 */
function hasSlipped(element, event) {
  const actsOnClick =
    element.matches("a[href], [onclick], form button") ||
    (element.localName === "button" && clickListenerElements.has(element));
  if (!actsOnClick || element.matches("[aria-haspopup], [aria-expanded]") || !isVisible(element)) return false;
  return !reachesElement(getPointerTarget(event), element);
}

/**
 * The click moves the focus, and a blur handler may then rewrite a field that has been approved.
 * @param {ActionContext} context
 */
const hasLockedValueChanged = ({ lockedValues }) =>
  [...lockedValues].some(([field, value]) => field.isConnected && !!field.value && field.value !== value);

/**
 * A virtual list may have given the part's node to another option since it was aimed at.
 * @param {ActionContext} context
 * @param {Event} event
 */
function reachesPart({ part }, event) {
  if (!part || (part.text !== null && part.text !== part.element.textContent)) return false;
  part.text = null;
  return reachesElement(getPointerTarget(event), part.element);
}

/**
 * Enter in a form's field clicks the default button with no pointer, or submits a form that has none.
 * @param {Event} event
 */
const isImplicitSubmission = (event) =>
  event.type === "submit"
    ? !(/** @type {SubmitEvent} */ (event).submitter) && isEnterDown
    : event.type === "click" && isEnterDown;

/**
 * The listener for `GUARDED_EVENTS`.
 * @param {Event} event
 */
export function guardInput(event) {
  invalidatePageVersion();
  if (/^key(down|up)$/.test(event.type))
    isEnterDown = event.type === "keydown" && /** @type {KeyboardEvent} */ (event).key === "Enter";
  const action = currentAction;
  if (!action?.guardsInput || !event.isTrusted) return;
  if (action.part && event.type === "pointerdown")
    action.hasMissedPart ||= !withCaches(() => reachesPart(action, event));
  if (action.hasMissedPart || (action.blocksSubmission && isImplicitSubmission(event))) {
    event.stopImmediatePropagation();
    event.preventDefault();
    return;
  }
  if (!action.obstacle && !action.hasReachedElement && GESTURE_START_EVENT.test(event.type)) {
    if (event.type === "pointerdown") withCaches(() => followReplacement(action, event));
    action.obstacle = withCaches(() => findObstacle(action, event));
    action.hasReachedElement = !action.obstacle;
    if (action.hasReachedElement) ensureBaseline(action);
  }
  if (action.hasReachedElement && event.type === "pointerup") {
    const { element } = action;
    if (element && action.kind === "click") action.hasSlipped = withCaches(() => hasSlipped(element, event));
    if (hasLockedValueChanged(action)) action.obstacle = { problem: "value changed" };
  }
  if (action.obstacle || action.isMuted) event.stopImmediatePropagation();
  if (action.obstacle) event.preventDefault();
}
