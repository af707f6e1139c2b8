// Whether the page is still loading, and waiting until it is not.

import { withCaches } from "../base/aria.js";
import { callHook, listPendingWork, prefetchResult } from "../base/channel.js";
import { findClosest, isUncollapsed, isVisible, listRunningAnimations, queryAll } from "../base/dom.js";
import { lastMutationTime, startObserving } from "../base/mutations.js";
import { collapseWhitespace, compact } from "../base/text.js";
import { sleep, waitForActivity, waitForTask } from "../base/timing.js";
import { readInlineText, readVisibleText } from "../base/visible_text.js";
import { getButtonCaption } from "../elements/names.js";
import { BUSY_INDICATORS, BUTTONS, CONTROLS, HEADINGS } from "../elements/selectors.js";
import { findMessages } from "./messages.js";
import { getPageState, readPage } from "./page_state.js";
import { findMatches, withPrefetchedSearch } from "./search.js";

/** @import { LoadingLimits, ProbeApi } from "../../protocol.js" */

const isBlank = () =>
  !document.body || (!queryAll(CONTROLS).some(isVisible) && readVisibleText(document.body, 60).length < 40);

/**
 * A number field with arrows may have the class "spinner" too, and does not count.
 * @param {Element} element
 */
const isSpinner = (element) =>
  isUncollapsed(element) &&
  (element.ariaBusy === "true" || !(findClosest(element, CONTROLS) || element.querySelector(CONTROLS)));

const hasSpinner = () => queryAll(BUSY_INDICATORS).some(isSpinner);

/** A new app that shows only its shell may be waiting for anything, such as a socket's first messages. */
function isAppStarting() {
  if (performance.now() > 10_000 || !document.querySelector("script[src]")) return false;
  return isBlank() || (!queryAll(HEADINGS).some(isVisible) && readVisibleText(document.body, 200).length < 200);
}

/** Whether an app is loading a script on demand. Resource timing lists the first 250 loads, each when it has ended. */
function hasPendingScript() {
  const loadedUrls = performance.getEntriesByType("resource").map((entry) => entry.name);
  const isExecutable = (/** @type {Element} */ script) =>
    !(/** @type {HTMLScriptElement} */ (script).noModule) && /^$|module|^text\/javascript/.test(script.type ?? "");
  const scriptUrls = [...document.querySelectorAll("script[src], link[rel=modulepreload]")]
    .filter(isExecutable)
    .map((script) => script.src ?? script.href ?? "");
  const hasRecentMutation = performance.now() - Math.max(lastMutationTime, 0) < 5000;
  return (
    hasRecentMutation &&
    loadedUrls.length < 250 &&
    scriptUrls.some((url) => url.startsWith(`${location.origin}/`) && !loadedUrls.includes(url))
  );
}

/**
 * @param {number} maxRequestAge
 * @param {number} maxTimerDelay
 */
const hasLoadingWork = (maxRequestAge, maxTimerDelay) =>
  !!callHook("countLoadingWork", { maxRequestAge, maxTimerDelay });

/**
 * Returns false if the page is idle. Otherwise returns true, after the next activity or 50 ms.
 * @param {LoadingLimits} limits
 */
export async function pollLoadingOnce(limits) {
  const isLoading =
    document.readyState !== "complete" ||
    hasLoadingWork(limits.max_request_age_ms, limits.max_timer_delay_ms) ||
    performance.now() - lastMutationTime < limits.min_idle_ms ||
    (limits.max_request_age_ms && (isAppStarting() || hasPendingScript() || hasSpinner()));
  if (!isLoading && !listRunningAnimations(1500).length) return false;
  await waitForActivity(50);
  return true;
}

/**
 * While nothing matches `query`, this keeps waiting for up to 250 ms, since each full search slows the page's start.
 * @type {ProbeApi["pollLoading"]}
 */
export const pollLoading = async (limits, query) => {
  startObserving();
  const isAbsent = () => query && !withCaches(() => findMatches(query).length);
  const deadline = isAbsent() ? performance.now() + 250 : 0;
  if (!(await pollLoadingOnce(limits))) {
    // A long chain of short timers does not count as loading, and may be about to render the element.
    const graceDeadline = Math.min(deadline, performance.now() + 60);
    while (performance.now() < graceDeadline && isAbsent()) await waitForActivity(graceDeadline - performance.now());
    return false;
  }
  while (performance.now() < deadline && isAbsent()) {
    if (!(await pollLoadingOnce(limits))) break;
  }
  return deadline ? withPrefetchedSearch(query, () => true) : true;
};

export const listBackgroundDelays = () => (callHook("listBackgroundDelays")?.match(/\S+/g) ?? []).map(Number);

/**
 * A response may cause no mutation, and what it does change may be rendered a task later.
 * @type {ProbeApi["waitForWorkEnd"]}
 */
export const waitForWorkEnd = async (name, timeoutMs) => {
  const countWork = () => listPendingWork().filter((workName) => workName === name).length;
  const initialCount = countWork();
  const deadline = performance.now() + timeoutMs;
  while (initialCount && countWork() >= initialCount && performance.now() < deadline) await waitForActivity(10);
  await waitForTask();
};

/** @type {ProbeApi["waitForText"]} */
export const waitForText = async (text, timeoutMs) => {
  startObserving();
  const query = collapseWhitespace(text).toLowerCase();
  const deadline = performance.now() + timeoutMs;
  while (true) {
    const startTime = performance.now();
    if (
      document.body &&
      readInlineText(document.body, 5_000_000).replaceAll(" | ", " ").toLowerCase().includes(query)
    ) {
      if (window === top) prefetchResult("readPage", [], readPage());
      return true;
    }
    if (performance.now() >= deadline) return false;
    await sleep(3 * (performance.now() - startTime)); // the search must not keep a large page busy
    if (lastMutationTime < startTime) await waitForActivity(Math.min(500, deadline - performance.now()));
  }
};

async function waitForLoadEvent() {
  if (document.readyState === "loading") {
    await new Promise((resolve) =>
      document.addEventListener("readystatechange", () => document.readyState === "interactive" && resolve(null)),
    );
  }
  if (document.readyState !== "complete")
    await Promise.race([new Promise((resolve) => addEventListener("load", resolve)), sleep(2500)]);
  await waitForTask();
}

/** Waits for the content that the page fetches as it starts. */
async function waitForInitialContent() {
  const startTime = performance.now();
  while (true) {
    const elapsedMs = performance.now() - startTime;
    const idleMs = performance.now() - lastMutationTime;
    const isChanging = document.readyState !== "complete" || idleMs < 30;
    if (elapsedMs >= 1500 || !(isChanging || hasLoadingWork(1500, 20))) {
      if (elapsedMs > 8000 || !(isBlank() || hasSpinner())) return;
      const mayRunScript = document.querySelector("script[src]") && Math.min(idleMs, elapsedMs) < 1500;
      if (!isChanging && !mayRunScript && !hasLoadingWork(8000, 1000)) return;
      await waitForActivity(25);
    }
    await waitForActivity(Math.max(lastMutationTime + 31 - performance.now(), 10));
  }
}

/** @type {ProbeApi["waitForLoad"]} */
export const waitForLoad = async (skipsContent, nextQuery) => {
  await waitForLoadEvent();
  startObserving();
  if (!skipsContent) await waitForInitialContent();
  return withPrefetchedSearch(nextQuery, () => ({
    page: getPageState(),
    messages: findMessages([document.documentElement]),
    captions: compact(queryAll(`a, ${BUTTONS}`).slice(0, 40).map(getButtonCaption)),
  }));
};
