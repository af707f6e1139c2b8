// Detects whether the page can have changed since an earlier query, so that its result can be reused.

import { callHook } from "./channel.js";
import { getFocusedElement, listRunningAnimations } from "./dom.js";
import { domVersion, flushMutations } from "./mutations.js";

let invalidationCount = 0;
/**
 * Style sheets, fonts and images change the page without a mutation.
 * @type {PerformanceObserver | null}
 */
let resourceObserver = null;
/** @type {Element | null} */
let lastFocusedElement = null;

export function invalidatePageVersion() {
  invalidationCount++;
}

/**
 * Returns a string that is the same twice only if no mutation, callback, input or load came between.
 * Returns null while the page is loading or animating.
 */
export function getPageVersion() {
  if (!resourceObserver) {
    resourceObserver = new PerformanceObserver(invalidatePageVersion);
    resourceObserver.observe({ type: "resource" });
  }
  flushMutations();
  if (resourceObserver.takeRecords().length || getFocusedElement() !== lastFocusedElement) invalidatePageVersion();
  lastFocusedElement = getFocusedElement();
  if (document.readyState !== "complete" || listRunningAnimations(Infinity).length) {
    invalidatePageVersion();
    return null;
  }
  return [
    invalidationCount,
    domVersion,
    callHook("getCallbackCount"),
    location.href,
    scrollX,
    scrollY,
    innerWidth,
    innerHeight,
  ].join();
}

/**
 * Returns a function that calls `read` again only if the page may have changed.
 * @template T
 * @param {() => T} read
 * @returns {() => T}
 */
export function memoizeByPageVersion(read) {
  /** @type {{ version: string | null, result: T } | undefined} */
  let cache;
  return () => {
    const version = getPageVersion();
    if (!version || version !== cache?.version) cache = { version, result: read() };
    return cache.result;
  };
}
