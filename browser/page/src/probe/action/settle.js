// Waits until the work that an action caused has ended, and no longer.

import { withCaches } from "../base/aria.js";
import { callHook } from "../base/channel.js";
import {
  findClosest,
  getKeyframeEffect,
  getParent,
  isElement,
  isVisible,
  isWithin,
  listRunningAnimations,
} from "../base/dom.js";
import { collapseWhitespace } from "../base/text.js";
import { sleep, waitForActivity, waitForAnimations, waitForTask } from "../base/timing.js";
import { readInlineText } from "../base/visible_text.js";
import { readStoredItems } from "../base/web_storage.js";
import { getFieldKind } from "../elements/field_values.js";
import { withPrefetchedSearch } from "../snapshot/search.js";
import { registerValueMirror } from "../widgets/values.js";
import { currentAction } from "./context.js";
import { computeDiff, isBusyIndicator, listSubtrees } from "./dom_diff.js";
import { blurField, selectPendingOption } from "./fields.js";
import { buildChangeReport } from "./report.js";
import { clearSheetIndexes } from "./style_diff.js";
import { isPendingRead } from "./work_tracker.js";

/** @import { ProbeApi } from "../../protocol.js" */
/** @import { ActionContext, Wait } from "./context.js" */
/** @import { Diff } from "./dom_diff.js" */

const GESTURE_TIMEOUT_MS = 10_000;
const COSMETIC_PROPERTY =
  /^(offset|easing|composite|computedOffset|fill|stroke)$|color|shadow|^(border|outline|background)/i;

/**
 * Returns the time until which to wait for `wait`, or 0 if it is over.
 * @param {ActionContext} action
 * @param {Wait} wait
 * @param {() => Diff} getDiff
 */
function computeDeadline(action, wait, getDiff) {
  if (wait.deadline < performance.now()) {
    // A stream may stay open for good, so it gets a long wait only while the page shows a busy indicator.
    const feedsSpinner =
      wait.type === "stream" && wait.kind === "action" && listSubtrees(getDiff().changes).some(isBusyIndicator);
    return feedsSpinner ? wait.startTime + 10_000 : 0;
  }
  if (wait.isSatisfied?.(getDiff())) return 0;
  if (wait.type !== "interval" || !getDiff().isAttributed) return wait.deadline;
  // After an effect, an interval that has fired twice with no change is only polling.
  return Math.min(wait.deadline, Math.max(wait.startTime, action.lastChangeTime) + 2 * wait.delay + 50);
}

/** @param {KeyframeEffect} effect */
const isCosmetic = (effect) =>
  effect.getKeyframes().every((keyframe) => Object.keys(keyframe).every((key) => COSMETIC_PROPERTY.test(key)));

/**
 * Returns the animations that the action's changes started, and whose end may still change what the page shows.
 * @param {ActionContext} action
 * @param {() => Diff} getDiff
 */
function listActionAnimations(action, getDiff) {
  const { element } = action;
  const control =
    element && getFieldKind(element) ? (findClosest(element, "label") ?? getParent(element) ?? element) : element;
  return listRunningAnimations(1000).filter((animation) => {
    const effect = getKeyframeEffect(animation);
    const { target } = effect;
    if (animation.constructor === Animation && !getDiff().lastingChanges.length) return true; // a script may await it
    if (!target || action.hoverChangedNodes.has(target) || isWithin(target, control)) return false;
    if (!findClosest(target, (ancestor) => action.attributeChanges.has(ancestor) || action.addedNodes.has(ancestor)))
      return false;
    return !isCosmetic(effect) || !getDiff().isAttributed;
  });
}

/**
 * Whether the page shows a text that the action is known to end with. A commit's must follow its write's response.
 * @param {ActionContext} action
 */
function detectCompletionText(action) {
  const hasText = (/** @type {string} */ text) =>
    action.completionTexts.some((expected) => collapseWhitespace(text).toLowerCase().includes(expected));
  const showsText = (/** @type {Node} */ node) =>
    isElement(node) && hasText(node.textContent) && isVisible(node) && hasText(readInlineText(node, 8000));
  action.hasCompletionText ||= [...action.completionCandidates].some(showsText);
  return action.hasCompletionText;
}

/**
 * @param {ActionContext} action
 * @param {number} deadline
 * @param {{ skipsTimers: boolean }} options
 */
async function waitForWork(action, deadline, { skipsTimers }) {
  let hasAwaitedAnimations = false;
  while (currentAction === action) {
    await waitForTask();
    const skipsSlowWork = skipsTimers || detectCompletionText(action);
    const now = performance.now();
    if (now > deadline) return;
    /** @type {Diff | undefined} */
    let diff;
    const getDiff = () => {
      diff ??= withCaches(() => computeDiff(action));
      return diff;
    };
    const waits = [...action.waits.values()].filter((wait) => !(skipsSlowWork && wait.isSlow));
    const unconditionalWaits = waits.filter(({ isSatisfied, type }) => !isSatisfied && type !== "interval");
    let workDeadline = Math.max(0, ...unconditionalWaits.map((wait) => wait.deadline)); // needs no diff
    if (workDeadline <= now) workDeadline = Math.max(0, ...waits.map((wait) => computeDeadline(action, wait, getDiff)));
    if (workDeadline > now) {
      const isOverdue = now > Math.max(action.startTime + 3000, action.renderDeadline);
      if (isOverdue && getDiff().isAttributed && !(waits.some(isPendingRead) && getDiff().hasBusyIndicator)) return;
      await waitForActivity(Math.min(workDeadline, deadline, now + 500) - now + 1);
      continue;
    }
    const animations = hasAwaitedAnimations || skipsSlowWork ? [] : listActionAnimations(action, getDiff);
    if (!animations.length) return;
    hasAwaitedAnimations = true;
    await Promise.race([waitForAnimations(animations), sleep(1000)]);
    await waitForTask();
  }
}

/**
 * Waits for the work of one gesture among several.
 * @param {ActionContext} action
 * @param {{ skipsTimers: boolean }} options
 */
export function waitForGestureWork(action, options) {
  callHook("endGesture");
  action.hasCompletionText = false;
  action.completionCandidates.clear();
  return waitForWork(action, performance.now() + GESTURE_TIMEOUT_MS, options);
}

/**
 * A busy indicator is not a result, so a long timer that may replace it is waited for.
 * @param {ActionContext} action
 * @param {number} deadline
 */
function shouldWaitForLongTimer(action, deadline) {
  const timerDeadline = Math.min(deadline, action.startTime + 5500);
  const isTimerDue =
    performance.now() < timerDeadline && [...action.longTimers.values()].some(({ dueTime }) => dueTime < timerDeadline);
  return currentAction === action && isTimerDue && withCaches(() => computeDiff(action).isOnlyBusy);
}

/** @type {ProbeApi["settleAction"]} */
export const settleAction = async (options) => {
  const action = currentAction;
  if (!action) return null;
  const { skips_timers: skipsTimers, min_wait_ms: minWaitMs, blurs_field: blursField } = options;
  const deadline = performance.now() + options.timeout_ms;
  if (action.hasReachedElement) selectPendingOption(action);
  if (blursField && action.hasReachedElement) blurField(action);
  callHook("endGesture");
  action.guardsInput = false;
  if (action.obstacle || !action.baseline) return { obstacle: action.obstacle ?? { problem: "moved" } };
  action.storedItemsAfterInput ??= action.baseline.storedItems && readStoredItems();
  if (minWaitMs) {
    if (!action.hasMinWaitElapsed) clearSheetIndexes(); // a rule may have been edited in place
    action.hasMinWaitElapsed = true;
    await waitForActivity(minWaitMs);
  }
  await waitForWork(action, deadline, { skipsTimers });
  while (!skipsTimers && !action.hasCompletionText && shouldWaitForLongTimer(action, deadline)) {
    await waitForActivity(500);
    await waitForWork(action, deadline, { skipsTimers });
  }
  if (blursField && action.hasReachedElement && blurField(action)) await waitForWork(action, deadline, { skipsTimers });
  if (action.kind === "fill" && action.element) registerValueMirror(action.element);
  return withPrefetchedSearch(options.next_query, () => ({ change: buildChangeReport(action) }));
};

/** @type {ProbeApi["collectChanges"]} */
export const collectChanges = async (nextQuery) => {
  const action = currentAction;
  if (!action) return null;
  action.guardsInput = false;
  if (action.obstacle) return { obstacle: action.obstacle };
  await waitForWork(action, performance.now() + 3000, { skipsTimers: true });
  return withPrefetchedSearch(nextQuery, () => ({ change: buildChangeReport(action) }));
};
