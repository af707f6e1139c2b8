// Records the asynchronous work that the hooks report, and how long the action waits for each piece.

import { notifyActivity } from "../base/timing.js";
import { readInlineText } from "../base/visible_text.js";
import { currentAction } from "./context.js";
import { listSubtrees } from "./dom_diff.js";

/** @import { HookMessages, WorkStart } from "../../messages.js" */
/** @import { ActionContext, Wait } from "./context.js" */
/** @import { Diff } from "./dom_diff.js" */

/**
 * Returns the milliseconds to wait for `work`, or 0.
 * @param {ActionContext} action
 * @param {WorkStart} start
 */
function computeWorkTimeout(action, { type, delay, age, depth, kind }) {
  const isAttributed = kind === "action";
  if (type === "request" && depth > 12) return 0;
  if (type === "request") return isAttributed ? 10_000 : 1500;
  if (type === "socket") return action.isOneWay ? 300 : 3000;
  if (type === "worker" || type === "stream") return 1000;
  if (delay > 1000 || age + delay > (isAttributed ? 1500 : 150)) return 0;
  return type === "interval" ? 1500 - age : delay + 500;
}

/**
 * @param {ActionContext} action
 * @param {number | string | Element} key
 * @param {number} timeoutMs
 * @param {Partial<Wait>} details
 */
function addWait(action, key, timeoutMs, details) {
  const startTime = performance.now();
  /** @type {Wait} */
  const defaults = {
    type: "message",
    kind: "action",
    delay: 0,
    startTime,
    deadline: startTime + timeoutMs,
    isSlow: false,
    isSatisfied: null,
  };
  action.waits.set(key, { ...defaults, ...details });
}

/** @param {Diff} diff */
const showsNewText = ({ lastingChanges }) =>
  listSubtrees(lastingChanges).some((element) => readInlineText(element, 20));

/** @param {Wait} wait */
export const isPendingRead = ({ type, kind }) => (type === "request" || type === "stream") && kind === "action";

/**
 * @param {ActionContext} action
 * @param {WorkStart} work
 */
export function recordWorkStart(action, work) {
  const { id, type, kind, delay } = work;
  const timeoutMs = computeWorkTimeout(action, work);
  action.hasDeferredWork = true;
  const isSlow =
    type === "interval" ||
    (type === "timer" && (delay > 20 || work.depth > 4)) ||
    (type === "socket" && action.isOneWay);
  // What a page sends after it has received a reply often only reports its new state.
  const isSatisfied = type === "socket" && action.hasSocketReply ? showsNewText : null;
  if (timeoutMs) addWait(action, id, timeoutMs, { type, kind, delay, isSlow, isSatisfied });
  else if (type === "timer" && delay > 1000 && kind === "action")
    action.longTimers.set(id, { delay, dueTime: performance.now() + delay });
  if (type === "request" && action.hasTimerFired) action.isDelayed = true;
  if (type === "socket") action.awaitedWriteIds?.add(id);
}

/**
 * @param {ActionContext} action
 * @param {number | Element} key
 */
export function recordWorkEnd(action, key) {
  const wait = action.waits.get(key);
  const now = performance.now();
  if (wait?.isSlow && now >= wait.startTime + wait.delay - 2) action.hasTimerFired = true;
  if (wait && isPendingRead(wait) && now > wait.startTime + 1000) action.renderDeadline = now + 500;
  if (action.awaitedWriteIds?.has(key)) action.awaitedWriteIds = null;
  action.waits.delete(key);
  action.longTimers.delete(key);
  notifyActivity();
}

/**
 * The first reply on a socket may be only an acknowledgement, and more messages usually follow.
 * @param {ActionContext} action
 * @param {HookMessages["socketMessage"]} options
 */
export function recordSocketMessage(action, { isReply }) {
  if (isReply) action.hasSocketReply = true;
  if (performance.now() - action.startTime > 3000) return;
  addWait(action, "next message", 120, { isSlow: true });
  addWait(action, "message with text", 700, { isSlow: true, isSatisfied: showsNewText });
}

/**
 * A script that is loaded on demand has yet to do the action's work.
 * @param {ActionContext} action
 * @param {Element} script
 */
export function waitForScript(action, script) {
  if (!script.src) return;
  addWait(action, script, 10_000, { isSatisfied: (diff) => diff.isAttributed });
  for (const type of ["load", "error"])
    script.addEventListener(type, () => currentAction && recordWorkEnd(currentAction, script));
}
