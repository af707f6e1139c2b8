// Tracks why code is running. A cause passes from running code to all the work that it starts.

import { addListener, document, enqueueMicrotask, getTime, WeakMap } from "./intrinsics.js";
import { observeMethod } from "./patch.js";

/** @import { ActionStart, CauseKind } from "../messages.js" */

/**
 * @typedef {object} Cause
 * @property {CauseKind} kind
 * @property {string} actionId
 * @property {number} startTime When its chain of timers began.
 * @property {number} depth The number of tasks in its chain.
 * @property {Cause} [loopCause] The cause of the running loop that may have picked up the action's work.
 * @property {boolean} [isImported] Whether it was inferred from a script that has just loaded.
 */

/**
 * @typedef {object} TrackedAction
 * @property {string} id
 * @property {string} kind
 * @property {boolean} isGestureActive Whether its input is still being dispatched.
 * @property {number} callbackCount How many of the page's callbacks it has caused.
 * @property {number} lastCallbackTime
 * @property {boolean} hasChangedPage
 * @property {boolean} hasReachedRemote Whether it has sent to a worker or a socket.
 */

/** @type {Cause} */
export const BACKGROUND = { kind: "background", actionId: "", startTime: 0, depth: 0 };
/** The number of microtasks by which a cause outlives its callback. This carries it across `await`. */
const MICROTASK_COUNT = 120;
const IDLE_MICROTASK_COUNT = 12;

/** @type {TrackedAction | null} */
export let currentAction = null;
/**
 * The cause of the running task and its microtasks.
 * @type {Cause | null}
 */
export let taskCause = null;
/** How many of the page's callbacks have run. */
export let totalCallbackCount = 0;
let remainingMicrotaskCount = 0;
/** @type {Event | null} */
let attributedEvent = null;
let eventCause = BACKGROUND;
/**
 * A script, and an image's listeners, run with the cause of the code that set the element's `src`.
 * @type {WeakMap<EventTarget, Cause>}
 */
const loadCauses = new WeakMap();

/**
 * @param {CauseKind} kind
 * @returns {Cause}
 */
export const createCause = (kind) => ({ kind, actionId: currentAction?.id ?? "", startTime: getTime(), depth: 0 });
/**
 * @param {Cause} cause
 * @returns {Cause}
 */
export const deriveCause = (cause) => ({ ...cause, depth: cause.depth + 1 });
/**
 * A response starts a new chain of timers.
 * @param {Cause} cause
 * @returns {Cause}
 */
export const deriveResponseCause = (cause) => ({ ...cause, startTime: getTime(), depth: cause.depth + 1 });

/** @returns {Cause} */
export function getCause() {
  if (taskCause) {
    remainingMicrotaskCount = MICROTASK_COUNT;
    return taskCause;
  }
  if (attributedEvent?.eventPhase) return eventCause;
  if (!currentAction) return BACKGROUND;
  if (document.currentScript) return loadCauses.get(document.currentScript) ?? BACKGROUND;
  return createCause(currentAction.isGestureActive ? "action" : "doubt");
}

/**
 * Returns the kind of the current cause for a change to the page. That of an earlier action is `background`.
 * @returns {CauseKind}
 */
export function attributeChange() {
  const { kind, actionId } = getCause();
  if (currentAction && kind === "action") currentAction.hasChangedPage = true;
  return !actionId || actionId === currentAction?.id ? kind : "background";
}

function expireTaskCause() {
  if (--remainingMicrotaskCount > 0) enqueueMicrotask(expireTaskCause);
  else taskCause = null;
}

/** @param {Cause} cause */
function countActionCallback(cause) {
  if (cause.kind !== "action" || !currentAction) return;
  currentAction.callbackCount++;
  currentAction.lastCallbackTime = getTime();
}

/**
 * Gives `cause` to the running task and its microtasks.
 * @param {Cause} cause
 */
export function attributeTask(cause) {
  totalCallbackCount++;
  countActionCallback(cause);
  if (!taskCause) enqueueMicrotask(expireTaskCause);
  taskCause = cause;
  remainingMicrotaskCount = currentAction || cause.kind !== "background" ? MICROTASK_COUNT : IDLE_MICROTASK_COUNT;
}

/**
 * Gives `cause` to every listener of `event`, unless running code dispatched the event.
 * @param {Event} event
 * @param {Cause} cause
 */
export function attributeEvent(event, cause) {
  totalCallbackCount++;
  if (taskCause || (attributedEvent?.eventPhase && attributedEvent !== event)) return;
  countActionCallback(cause);
  attributedEvent = event;
  eventCause = cause;
}

/** @param {ActionStart} start */
export function startTracking({ id, kind, isGestureActive }) {
  currentAction = {
    id,
    kind,
    isGestureActive,
    callbackCount: 0,
    lastCallbackTime: -Infinity,
    hasChangedPage: false,
    hasReachedRemote: false,
  };
  if (taskCause) taskCause = createCause("action");
  if (attributedEvent?.eventPhase) eventCause = createCause("action");
}

export function stopTracking() {
  currentAction = null;
}

/** @param {Event} event */
function attributeImageLoad(event) {
  if (event.target instanceof HTMLImageElement) attributeEvent(event, loadCauses.get(event.target) ?? BACKGROUND);
}

/** @param {EventTarget} target */
function addLoadListeners(target) {
  addListener(target, "load", attributeImageLoad, true);
  addListener(target, "error", attributeImageLoad, true);
}

export function installLoadHooks() {
  addLoadListeners(document);
  const recordLoadCause = (/** @type {EventTarget} */ element) => {
    loadCauses.set(element, deriveCause(getCause()));
    addLoadListeners(element);
  };
  observeMethod(HTMLScriptElement.prototype, "src", recordLoadCause, "set");
  observeMethod(HTMLImageElement.prototype, "src", recordLoadCause, "set");
}
