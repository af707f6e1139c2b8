// The one MutationObserver. It attributes each mutation to a cause, and remembers what the page changes by itself.

import { callHook } from "./channel.js";
import { getContainer, observeAllRoots } from "./dom.js";
import { passwordFields } from "./element_sets.js";
import { notifyActivity } from "./timing.js";

/** @import { CauseKind } from "../../messages.js" */

/**
 * For each node that the page changes by itself: how often, when last, and the longest interval between changes.
 * @type {WeakMap<Node, { count: number, lastTime: number, maxInterval: number }>}
 */
export const backgroundChanges = new WeakMap();
/** @type {WeakMap<Node, number>} */
export const styleChangeTimes = new WeakMap();
/**
 * Elements whose `class` or `aria-invalid` a script has set.
 * @type {WeakSet<Node>}
 */
export const reclassifiedElements = new WeakSet();
/** Increases with each batch of mutations. */
export let domVersion = 0;
/** The time of the last mutation, not counting repetitive ones such as a clock's. */
export let lastMutationTime = -Infinity;
/** The same for the mutations that no action caused. */
export let lastBackgroundMutationTime = -Infinity;
/** @type {MutationObserver | null} */
let observer = null;
/** @type {((record: MutationRecord, kind: CauseKind) => void) | null} */
let mutationListener = null;

/**
 * `listener` receives the mutations that are not `background`. With null, all mutations count as `background`.
 * @param {typeof mutationListener} listener
 */
export function setMutationListener(listener) {
  mutationListener = listener;
}

/**
 * Returns how many times the page has now changed `node` by itself.
 * @param {Node} node
 */
export function recordBackgroundChange(node) {
  const now = performance.now();
  let history = backgroundChanges.get(node);
  if (!history) history = { count: 1, lastTime: now, maxInterval: 0 };
  else if (now - history.lastTime > 8)
    history = {
      count: history.count + 1,
      lastTime: now,
      maxInterval: Math.max(history.maxInterval, now - history.lastTime),
    };
  backgroundChanges.set(node, history);
  return history.count;
}

/** @param {MutationRecord[]} records */
function processMutations(records) {
  if (!records.length) return;
  domVersion++;
  const kind = (mutationListener && callHook("getCauseKind")) || "background";
  const now = performance.now();
  for (const record of records) {
    const { target, attributeName, oldValue } = record;
    if (attributeName === "aria-invalid" || attributeName === "class") reclassifiedElements.add(target);
    if (attributeName === "style") styleChangeTimes.set(target, now);
    if (attributeName === "type" && oldValue === "password") passwordFields.add(target);
    if (kind !== "background") {
      mutationListener?.(record, kind);
      lastMutationTime = now;
    } else if (recordBackgroundChange(getContainer(target)) < 4) {
      lastMutationTime = now;
      lastBackgroundMutationTime = now;
    }
  }
  if (lastMutationTime === now) notifyActivity();
}

/** Called by the server's first query and not earlier, so that the page loads at full speed. */
export function startObserving() {
  if (observer) return;
  observer = new MutationObserver(processMutations);
  observeAllRoots(observer);
}

/** Processes the mutations that the observer has not delivered yet. */
export function flushMutations() {
  startObserving();
  processMutations(observer?.takeRecords() ?? []);
}
