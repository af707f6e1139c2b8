// Brings an element to where input can reach it, and starts the action on it.

import { getAria, withCaches } from "../base/aria.js";
import { callHook } from "../base/channel.js";
import { findClosest, getElementAtPoint, getFocusedElement, getParent, getScrollRange, isWithin } from "../base/dom.js";
import { isInViewport } from "../base/geometry.js";
import { startObserving, styleChangeTimes } from "../base/mutations.js";
import { notifyActivity, waitForActivity, waitForAnimations, waitForFrame, waitForTask } from "../base/timing.js";
import { acceptsText } from "../elements/field_values.js";
import { convertFramePoint, getFrameOwner } from "../elements/frames.js";
import {
  findClickPoint,
  findCover,
  getSurface,
  listLayoutAnimations,
  listSurfaces,
  reachesElement,
  SAMPLE_POINTS,
} from "../elements/hit_test.js";
import { resolveNumber } from "../elements/refs.js";
import { isDisabled, isReadOnly, isShown } from "../elements/roles.js";
import { findToggleGroup } from "../elements/selection.js";
import { describeElement } from "../elements/target.js";
import { describeCover } from "../snapshot/lines.js";
import { pollLoadingOnce } from "../snapshot/loading.js";
import { getPageState } from "../snapshot/page_state.js";
import { describeWithDuplicates } from "../snapshot/search.js";
import { currentAction, requireAction } from "./context.js";
import { buildInputPlan, focusInAdvance } from "./fields.js";
import { beginAction } from "./lifecycle.js";
import { readActionContext } from "./page_context.js";

/** @import { ActionOptions, AimOptions, AimResult, ObstacleData, ProbeApi } from "../../protocol.js" */
/** @import { Point } from "../base/geometry.js" */
/** @import { ActionContext } from "./context.js" */

/** @typedef {Partial<ObstacleData> & { point?: Point }} Approach */

const MAX_LOADING_WAIT_MS = 3000;
const MAX_PRESS_MS = 120;

/**
 * @param {Element} element
 * @param {AimOptions} options
 */
function findStateProblem(element, options) {
  if (!isShown(element)) return "hidden";
  if (!options.allows_disabled && isDisabled(element)) return "disabled";
  return options.requires_editable && isReadOnly(element) ? "read-only" : null;
}

/**
 * Waits while a script moves `element`, which shows as a recent change of inline style.
 * @param {Element} element
 */
async function waitForStablePosition(element) {
  const wasJustRestyled = (/** @type {Element} */ ancestor) =>
    performance.now() - (styleChangeTimes.get(ancestor) ?? -Infinity) < 40;
  for (let attempt = 0; attempt < 60 && findClosest(element, wasJustRestyled); attempt++) {
    const previousBox = JSON.stringify(element.getBoundingClientRect());
    await waitForFrame();
    await waitForFrame();
    if (previousBox === JSON.stringify(element.getBoundingClientRect())) return;
  }
}

/**
 * Whether `element` is a field with no size that takes the input for a drawn widget, so that a fill needs no click on it.
 * @param {Element} element
 */
function isHiddenProxy(element) {
  const widget = element.type === "radio" ? findToggleGroup(element) : acceptsText(element) && getParent(element);
  return !!widget && !listSurfaces(element).length && isWithin(findClickPoint(widget).hit, widget);
}

/**
 * Returns the point at which to click `element`, or the obstacle. Keyboard input may need neither.
 * @param {Element} element
 * @param {AimOptions} options
 * @returns {Promise<Approach>}
 */
async function approachElement(element, options) {
  if (options.skips_hit_test) return isDisabled(element) ? { problem: "disabled" } : {};
  const problem = findStateProblem(element, options);
  if (problem) return { problem };
  if (options.uses_keyboard && isWithin(getFocusedElement(), element)) return {};
  await waitForAnimations(listLayoutAnimations(element));
  await waitForStablePosition(element);
  let result = findClickPoint(element, options.offset);
  for (const block of /** @type {const} */ (["center", "start", "end"])) {
    if (result.point || options.skips_scroll || (options.allows_inner_hit && isWithin(result.hit, element))) break;
    const surface = getSurface(element);
    const { x, y } = surface.getBoundingClientRect();
    surface.scrollIntoView({ block, inline: "center", behavior: "instant" });
    const scrolledBox = surface.getBoundingClientRect();
    if (scrolledBox.x === x && scrolledBox.y === y) continue;
    await waitForFrame(); // the scroll's own events must not be attributed to the action
    result = findClickPoint(element, options.offset);
  }
  if (result.point) return { point: result.point };
  const isInnerHit = result.hit !== element && isWithin(result.hit, element);
  if (isInnerHit && options.allows_inner_hit && result.hitPoint) return { point: result.hitPoint };
  const cover = findCover(result.hit, element);
  if (cover) return withCaches(() => describeCover(cover));
  if (getAria().isElementInert(element)) return { problem: "inert" };
  if (options.uses_keyboard && !listSurfaces(element).length) return {};
  if (options.values && isHiddenProxy(element)) return {};
  return { problem: result.hit ? "untouchable" : "off-screen" };
}

/**
 * Describes `element`, and starts the action unless `approach` has a problem.
 * @param {Element} element
 * @param {Approach} approach
 * @param {AimOptions} options
 * @param {ActionOptions | null} actionOptions
 * @returns {AimResult}
 */
function completeAim(element, approach, options, actionOptions) {
  const { point } = approach;
  const startOptions = approach.problem ? null : actionOptions;
  const { target, twins } = actionOptions?.finds_duplicates
    ? describeWithDuplicates(element)
    : { target: describeElement(element), twins: [] };
  const page = getPageState();
  const context = startOptions && readActionContext(element, startOptions.kind, startOptions.context_depth);
  const plan = buildInputPlan(element, options);
  plan.point = point;
  plan.hovers = !!point && !!callHook("hasHoverListener", { x: point[0], y: point[1] });
  if (startOptions) beginAction(startOptions, element).aim = point ? { point, offset: options.offset } : null;
  if (!approach.problem && options.takes_focus) focusInAdvance(plan, options.value);
  return { ...approach, target, twins, page, context, origin, plan };
}

/** @type {ProbeApi["aimAtElement"]} */
export const aimAtElement = async (number, options, actionOptions) => {
  startObserving();
  const startTime = performance.now();
  while (true) {
    const { element, problem } = withCaches(() => resolveNumber(number));
    if (!element) return { problem };
    const { width, height } = element.getBoundingClientRect();
    if (options.offset && !(options.offset[0] <= width && options.offset[1] <= height)) return { problem: "outside" };
    const approach = await approachElement(element, options);
    const elapsedMs = performance.now() - startTime;
    const mayResolve = approach.problem && approach.problem !== "read-only" && elapsedMs < MAX_LOADING_WAIT_MS;
    const limits = {
      max_request_age_ms: MAX_LOADING_WAIT_MS,
      max_timer_delay_ms: MAX_LOADING_WAIT_MS - elapsedMs,
      min_idle_ms: elapsedMs < 900 ? 100 : 0,
    };
    if (!mayResolve || !(await pollLoadingOnce(limits)))
      return withCaches(() => completeAim(element, approach, options, actionOptions));
  }
};

/** @type {ProbeApi["aimThroughFrame"]} */
export const aimThroughFrame = async (frameId, childPoint, actionOptions) => {
  const element = getFrameOwner(frameId);
  if (!element?.isConnected) return { problem: "gone" };
  const getPoint = () => convertFramePoint(frameId, childPoint);
  if (getElementAtPoint(...getPoint()) !== element) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    if (!isInViewport(...getPoint())) scrollBy({ top: getPoint()[1] - innerHeight / 2, behavior: "instant" });
    await waitForFrame();
    await waitForFrame();
  }
  const point = getPoint();
  const hit = getElementAtPoint(...point);
  if (hit === element) {
    if (actionOptions) beginAction(actionOptions, null);
    return { point };
  }
  const cover = findCover(hit, element);
  return cover ? withCaches(() => describeCover(cover)) : { problem: "off-screen" };
};

/**
 * If the element has moved from under the pointer, aims at it again and returns the offset to the new point.
 * @param {ActionContext} action
 * @returns {Point | null}
 */
function followElement(action) {
  const { element, aim } = action;
  if (!element?.isConnected || !aim || reachesElement(getElementAtPoint(...aim.point), element)) return null;
  const { point } = findClickPoint(element, aim.offset);
  if (!point) return null;
  action.aim = { ...aim, point };
  action.hasPointerArrived = false;
  return [point[0] - aim.point[0], point[1] - aim.point[1]];
}

export function recordPointerMove() {
  if (!currentAction || currentAction.hasPointerArrived) return;
  currentAction.hasPointerArrived = true;
  notifyActivity();
}

export async function waitForHover() {
  const action = currentAction;
  const deadline = performance.now() + 500;
  while (currentAction === action && performance.now() < deadline) {
    await waitForTask();
    if (action?.hasPointerArrived && !callHook("hasPendingHoverWork")) break;
    await waitForActivity(20);
  }
  const hasArrived = !!action?.hasPointerArrived;
  return {
    has_arrived: hasArrived,
    offset: action && currentAction === action ? withCaches(() => followElement(action)) : null,
  };
}

export async function waitForBlur() {
  const deadline = performance.now() + MAX_PRESS_MS;
  do await waitForFrame();
  while (callHook("hasPendingHoverWork") && performance.now() < deadline);
  await waitForTask();
}

/** @type {ProbeApi["findScroller"]} */
export const findScroller = (usesElement, isHorizontal, isForward) => {
  const pageScroller = document.scrollingElement ?? document.documentElement;
  const measureScroller = (/** @type {Element} */ scroller) =>
    isHorizontal
      ? [
          Math.abs(scroller.scrollLeft),
          scroller.scrollWidth,
          Math.min(scroller.clientWidth, innerWidth),
          scroller.clientWidth,
        ]
      : [
          scroller.scrollTop,
          scroller.scrollHeight,
          Math.min(scroller.clientHeight, innerHeight),
          scroller.clientHeight,
        ];
  const isScroller = (/** @type {Element} */ part) => getScrollRange(part, isHorizontal) > 0;
  const findScrollParent = (/** @type {Element | null} */ element) => findClosest(element, isScroller) ?? pageScroller;
  let scroller = pageScroller;
  const [, pageLength, , pageClientLength] = measureScroller(pageScroller);
  if (usesElement) {
    const { element, action } = requireAction();
    const hit = action.aim && getElementAtPoint(...action.aim.point); // a grid's scroller is inside it
    scroller = findScrollParent(isWithin(hit, element) ? hit : element);
  } else if (pageLength <= pageClientLength + 8)
    scroller = findScrollParent(getElementAtPoint(innerWidth / 2, innerHeight / 2));
  const [position, length, size, clientLength] = measureScroller(scroller);
  /** @type {Point[]} */
  const points = [...SAMPLE_POINTS, [0.99, 0.5], [0.01, 0.5]].map(([x, y]) => [x * (innerWidth - 20), y * innerHeight]);
  const isOverScroller = (/** @type {Point} */ point) => {
    const hit = getElementAtPoint(...point);
    return hit && hit.localName !== "iframe" && findScrollParent(hit) === scroller;
  };
  return {
    remaining_distance: isForward ? length - clientLength - position : position,
    size,
    point: points.find(isOverScroller) ?? points[0],
  };
};
