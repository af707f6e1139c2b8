// Asynchronous work that has started and not ended. An action waits for its own, and a page with any is loading.

import { currentAction } from "./causality.js";
import { sendMessage } from "./channel.js";
import { getTime, Map, resolveUrl } from "./intrinsics.js";

/** @import { WorkType } from "../messages.js" */
/** @import { Cause } from "./causality.js" */

/**
 * @typedef {object} Work
 * @property {number} id
 * @property {Cause} cause
 * @property {WorkType} type
 * @property {number} delay
 * @property {string} url
 * @property {number} startTime
 * @property {boolean} isAnnounced Whether the server was told that this request may write.
 * @property {boolean} [isHeld] Whether the server keeps this request from leaving, so that no wait would see it end.
 */

/** @type {Map<number, Work>} */
const pendingWork = new Map();
let lastWorkId = 0;

/**
 * @param {Cause} cause
 * @param {WorkType} type
 * @param {number} [delay]
 * @param {string} [url]
 * @returns {Work}
 */
export function startWork(cause, type, delay = 0, url = "") {
  const work = { id: ++lastWorkId, cause, type, delay, url, startTime: getTime(), isAnnounced: false };
  pendingWork.set(work.id, work);
  if (cause.actionId === currentAction?.id && cause.kind !== "soft") {
    const age = work.startTime - cause.startTime;
    sendMessage("workStarted", { id: work.id, type, delay, age, depth: cause.depth, kind: cause.kind });
  }
  return work;
}

/** @param {Work | undefined} work */
export function endWork(work) {
  if (work && pendingWork.delete(work.id) && work.cause.actionId === currentAction?.id)
    sendMessage("workEnded", { id: work.id });
}

/** @param {{ id: number, isHeld: boolean }} options */
export function setRequestHeld({ id, isHeld }) {
  const work = pendingWork.get(id);
  if (work) work.isHeld = isHeld;
}

/**
 * Counts the pending requests and timers within the limits. Loops never end, so they do not count.
 * @param {{ maxRequestAge: number, maxTimerDelay: number }} options
 */
export function countLoadingWork({ maxRequestAge, maxTimerDelay }) {
  let count = 0;
  pendingWork.forEach(({ cause, type, delay, startTime, isHeld }) => {
    if (isHeld || cause.depth > 6 || type === "interval") return;
    if (type === "timer" ? delay <= maxTimerDelay : getTime() - startTime < maxRequestAge) count++;
  });
  return count;
}

/** Returns a line for each piece of work that may still deliver data: request paths, then streams and timers. */
export function listPendingWork() {
  let requestLines = "";
  let otherLines = "";
  pendingWork.forEach(({ type, delay, url, isHeld }) => {
    if (type === "request" && !isHeld) requestLines += `${getUrlPath(url)}\n`;
    else if (type === "stream" || type === "worker") otherLines += `${type}\n`;
    else if (type === "timer" && delay > 20 && delay <= 2000) otherLines += `timer ${Math.round(delay)}\n`;
  });
  return requestLines + otherLines;
}

/** @param {string} url */
function getUrlPath(url) {
  const path = resolveUrl(url)?.pathname ?? "";
  return path.startsWith("/") ? path.slice(0, 200) : "/";
}

/** Returns the space-separated delays of the intervals and background timers. One may flush a queue of writes. */
export function listBackgroundDelays() {
  let delays = "";
  pendingWork.forEach(({ cause, type, delay }) => {
    if (type === "interval" || (type === "timer" && cause.kind === "background")) delays += `${delay} `;
  });
  return delays;
}

/** Whether an animation frame, a message or a short timer that the hover started is pending. */
export function hasPendingHoverWork() {
  let hasWork = false;
  pendingWork.forEach(({ cause, type, delay }) => {
    const isImminent = (type === "timer" || type === "message") && delay <= 20 && cause.depth < 4;
    hasWork ||= isImminent && cause.kind === "soft" && cause.actionId === currentAction?.id;
  });
  return hasWork;
}
