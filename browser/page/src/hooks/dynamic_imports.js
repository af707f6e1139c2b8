// `import()` cannot be patched, so the code that follows one has no cause. Resource timing records when each script
// was requested, which identifies the action that may have imported it.

import { getTime, PerformanceObserver } from "./intrinsics.js";

/** @import { Cause, TrackedAction } from "./causality.js" */

/** A script has run within this time of its arrival. */
const SCRIPT_RUN_MS = 1000;
/** A script has requested its own imports within this time of its arrival. */
const NESTED_IMPORT_MS = 100;

/**
 * When the latest actions ran.
 * @type {{ actionId: string, startTime: number, endTime: number }[]}
 */
let actionSpans = [];
/** @type {PerformanceObserver | null} */
let resourceObserver = null;
/**
 * The latest script, if an action that has ended requested it.
 * @type {{ actionId: string, arrivalTime: number } | null}
 */
let lastScript = null;

/** @param {PerformanceEntryList} entries */
function recordScriptArrivals(entries) {
  for (const { initiatorType, contentType, startTime, responseEnd } of /** @type {PerformanceResourceTiming[]} */ (
    entries
  )) {
    if (initiatorType !== "script" && !/javascript/.test(contentType)) continue;
    const span = actionSpans.findLast(
      (candidate) => candidate.startTime <= startTime && startTime <= candidate.endTime,
    );
    lastScript = null;
    if (span && span.endTime < responseEnd + NESTED_IMPORT_MS) {
      lastScript = { actionId: span.actionId, arrivalTime: responseEnd };
      span.endTime = responseEnd + NESTED_IMPORT_MS;
    }
  }
}

/** @param {string} actionId */
export function openActionSpan(actionId) {
  if (!resourceObserver) {
    resourceObserver = new PerformanceObserver((list) => recordScriptArrivals(list.getEntries()));
    resourceObserver.observe({ type: "resource" });
  }
  actionSpans = [...actionSpans.slice(-4), { actionId, startTime: getTime(), endTime: Infinity }];
}

/**
 * An action that ran none of this document's code has imported nothing, so its span is discarded.
 * @param {TrackedAction} action
 */
export function closeActionSpan(action) {
  if (action.callbackCount) actionSpans[actionSpans.length - 1].endTime = getTime();
  else actionSpans.pop();
}

/**
 * Returns the cause of the script that has just arrived, if an action requested it.
 * @returns {Cause | null}
 */
export function findImportCause() {
  recordScriptArrivals(resourceObserver?.takeRecords() ?? []);
  if (!lastScript || getTime() >= lastScript.arrivalTime + SCRIPT_RUN_MS) return null;
  return {
    kind: "doubt",
    actionId: lastScript.actionId,
    startTime: lastScript.arrivalTime,
    depth: 1,
    isImported: true,
  };
}
