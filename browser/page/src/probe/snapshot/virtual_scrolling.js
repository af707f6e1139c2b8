// Scrolls the lists and grids that render only the rows and columns in view, to find an element among the others.

import { withCaches } from "../base/aria.js";
import { listPendingWork } from "../base/channel.js";
import { getScrollRange, queryAll } from "../base/dom.js";
import { domVersion, flushMutations } from "../base/mutations.js";
import { waitForFrame, waitForTask } from "../base/timing.js";
import { readColumnHeading } from "../elements/target.js";
import { pollLoadingOnce } from "./loading.js";
import { findMatches } from "./search.js";

/** @import { ProbeApi } from "../../protocol.js" */

const MAX_ELEMENT_COUNT = 20_000;
const LOADING_LIMITS = { max_request_age_ms: 5000, max_timer_delay_ms: 400, min_idle_ms: 0 };

/** @param {boolean} isHorizontal */
function listScrollers(isHorizontal) {
  const elements = queryAll("*").slice(0, MAX_ELEMENT_COUNT);
  const scrollers = elements.filter((element) => element.firstElementChild && getScrollRange(element, isHorizontal));
  const page = document.scrollingElement;
  return page && !isHorizontal && page.scrollHeight > page.clientHeight ? [...scrollers, page] : scrollers;
}

/**
 * Returns whether the page rendered anything in response.
 * @param {Element} scroller
 * @param {ScrollToOptions} position
 */
async function scrollTo(scroller, position) {
  flushMutations();
  const initialVersion = domVersion;
  scroller.scrollTo({ ...position, behavior: "instant" });
  for (let frame = 0; frame < 3 && domVersion === initialVersion; frame++) {
    await waitForFrame();
    await waitForTask();
  }
  return domVersion !== initialVersion;
}

/**
 * Scrolls `scroller` from its start until `isFound`. If that fails, it is put back where it was.
 * @param {Element} scroller
 * @param {boolean} isHorizontal
 * @param {() => boolean} isFound
 * @param {number} deadline
 */
async function scanScroller(scroller, isHorizontal, isFound, deadline) {
  const edge = isHorizontal ? "left" : "top";
  const getPosition = () => (isHorizontal ? scroller.scrollLeft : scroller.scrollTop);
  const getRange = () =>
    isHorizontal ? scroller.scrollWidth - scroller.clientWidth : scroller.scrollHeight - scroller.clientHeight;
  const waitForRows = async () => {
    const loadingDeadline = Math.min(deadline, performance.now() + LOADING_LIMITS.max_request_age_ms);
    while (!isFound() && performance.now() < loadingDeadline && (await pollLoadingOnce(LOADING_LIMITS)));
  };
  const [initialPosition, initialRange] = [getPosition(), getRange()];
  const stepSize = 0.85 * (isHorizontal ? scroller.clientWidth : Math.min(scroller.clientHeight, innerHeight));
  let hasRendered = await scrollTo(scroller, { [edge]: getRange() });
  if (!hasRendered) await waitForRows();
  if (isFound()) return true;
  hasRendered = (await scrollTo(scroller, { [edge]: 0 })) || hasRendered || getRange() > initialRange;
  while (hasRendered && performance.now() < deadline) {
    if (isFound()) return true;
    const isAtEnd = () => getPosition() >= getRange() - 1;
    if (isAtEnd() || hasPendingRequest()) await waitForRows();
    if (isFound()) return true;
    if (isAtEnd()) break;
    await scrollTo(scroller, { [edge]: getPosition() + stepSize });
  }
  await scrollTo(scroller, { [edge]: initialPosition });
  return false;
}

const hasPendingRequest = () => listPendingWork().some((work) => work.startsWith("/"));

/** @type {ProbeApi["scrollToMatch"]} */
export const scrollToMatch = async (query, column, timeoutMs) => {
  const deadline = performance.now() + timeoutMs;
  const columnPattern = new RegExp(`^(?:${column})$`);
  const hasRow = () => withCaches(() => findMatches(query).length > 0);
  const hasCell = () =>
    withCaches(() => findMatches(query).some((match) => columnPattern.test(readColumnHeading(match))));
  for (const [isHorizontal, isFound] of /** @type {const} */ ([
    [false, hasRow],
    [true, column ? hasCell : hasRow],
  ])) {
    for (const scroller of listScrollers(isHorizontal)) {
      if (isFound() || (await scanScroller(scroller, isHorizontal, isFound, deadline))) break;
    }
  }
  return column ? hasCell() : hasRow();
};
