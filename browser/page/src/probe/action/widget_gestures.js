// Prepares each gesture of a fill that takes several, and points the input guard at the part that it is meant for.

import { withCaches } from "../base/aria.js";
import { callHook } from "../base/channel.js";
import { findClosest, getElementAtPoint, getFocusedElement, getParent, isWithin, queryAll } from "../base/dom.js";
import { valueReaders, widgetFrames } from "../base/element_sets.js";
import { waitForActivity, waitForFrame } from "../base/timing.js";
import { findClickPoint, SAMPLE_POINTS } from "../elements/hit_test.js";
import { getConnectedElement } from "../elements/refs.js";
import { isClickable, isControl } from "../elements/roles.js";
import { DIALOGS } from "../elements/selectors.js";
import { findFrame } from "../widgets/display.js";
import { listOptions, listOwnRuns, readOptionLabel } from "../widgets/options.js";
import { isPresented } from "../widgets/text_runs.js";
import { serializeValues } from "../widgets/values.js";
import { ensureBaseline } from "./baseline.js";
import { requireAction } from "./context.js";
import { setBlurredField } from "./history.js";
import { waitForGestureWork } from "./settle.js";
import { WidgetSession } from "./widget_session.js";

/** @import { ProbeApi } from "../../protocol.js" */
/** @import { Point } from "../base/geometry.js" */

const AIM_TIMEOUT_MS = 1200;
const FADE_TIMEOUT_MS = 800;
const FADE_IN_TIMEOUT_MS = 300;
const RENDER_TIMEOUT_MS = 300;
const MAX_SCROLLER_SEARCH_COUNT = 400;

/** @type {WidgetSession | null} */
let currentSession = null;

function requireSession() {
  if (currentSession?.action !== requireAction().action) throw new Error("No widget is being filled");
  return /** @type {WidgetSession} */ (currentSession);
}

/** @type {ProbeApi["startWidget"]} */
export const startWidget = (kind, isCompared) =>
  withCaches(() => {
    const { action, element } = requireAction();
    ensureBaseline(action);
    const session = new WidgetSession(action, element, kind);
    currentSession = session;
    if (kind) valueReaders.set(element, () => serializeValues(session.readValues()));
    if (kind) widgetFrames.set(session.frame, isCompared);
    return session.describeWidget();
  });

/**
 * A popup that is already in the document may be positioned a frame later, and may start transparent.
 * @param {WidgetSession} session
 */
async function waitForPopupEntrance(session) {
  await waitForFrame();
  await waitForFrame();
  const elements = session.takeTransparentElements();
  const deadline = performance.now() + FADE_IN_TIMEOUT_MS;
  const isTransparent = (/** @type {Element} */ part) => part.isConnected && !isPresented(part);
  while (elements.some(isTransparent) && performance.now() < deadline) await waitForFrame();
  await waitForGestureWork(session.action, { skipsTimers: false });
}

/** @type {ProbeApi["inspectWidget"]} */
export const inspectWidget = async (skipsTimers, minWaitMs) => {
  const session = requireSession();
  if (minWaitMs) await waitForActivity(minWaitMs);
  await waitForGestureWork(session.action, { skipsTimers });
  let state = withCaches(() => session.describeWidget());
  if (!skipsTimers && !state.is_open && session.mayBeOpening()) {
    await waitForPopupEntrance(session);
    state = withCaches(() => session.describeWidget());
  }
  if (widgetFrames.get(session.frame) === false)
    widgetFrames.set(
      withCaches(() => session.findChipArea()),
      false,
    );
  const deadline = performance.now() + FADE_TIMEOUT_MS;
  while (session.isFadingOut() && performance.now() < deadline) await waitForFrame();
  return state;
};

/**
 * Starts a gesture. With a `part`, the input guard stops a press that reaches anything else.
 * @param {Element | null} part
 */
export function beginGesture(part) {
  const { action } = requireAction();
  ensureBaseline(action);
  Object.assign(action, { guardsInput: true, hasReachedElement: true, hasMissedPart: false, blocksSubmission: true });
  action.part = part && { element: part, text: part.textContent };
  action.startTime = performance.now();
  callHook("startAction", { id: action.id, kind: action.kind, isGestureActive: true });
}

/**
 * An option is clicked on its text, which avoids the controls and the nested options in it.
 * @param {Element} part
 * @param {{ acceptsAnyPoint: boolean }} options
 * @returns {Point | null}
 */
function findPartPoint(part, { acceptsAnyPoint }) {
  const { left, top, width, height } = (listOwnRuns(part)[0]?.element ?? part).getBoundingClientRect();
  const isIcon = !part.textContent.replace(/[★☆\s]/g, "");
  /** @type {Point} */
  const point = [left + (isIcon ? 0.7 * width : Math.min(width / 2, 12)), top + Math.min(height / 2, 14)];
  const isOwnText = !part.matches("input, [role=combobox], [aria-haspopup]") || part.role === "menuitem";
  if (isOwnText && isWithin(getElementAtPoint(...point), part)) return point;
  return acceptsAnyPoint || !isOwnText ? findClickPoint(part).point : null;
}

/** @type {ProbeApi["aimAtPart"]} */
export const aimAtPart = async (id, isChoice) => {
  const session = requireSession();
  const part = session.parts[id];
  const deadline = performance.now() + AIM_TIMEOUT_MS;
  for (let attempt = 0; part.isConnected && performance.now() < deadline; attempt++) {
    const findPoint = () => withCaches(() => findPartPoint(part, { acceptsAnyPoint: attempt > 1 }));
    const point = findPoint();
    if (point) {
      if (isChoice) session.chosenLabels.add(withCaches(() => readOptionLabel(part)));
      beginGesture(part);
      return point;
    }
    part.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    if (!findPoint()) part.scrollIntoView({ block: "center", behavior: "instant" });
    await waitForFrame();
  }
  return null;
};

/** @type {ProbeApi["focusPart"]} */
export const focusPart = (id) => {
  const part = id === null ? null : /** @type {HTMLElement} */ (requireSession().parts[id]);
  beginGesture(null);
  if (!part) return true;
  part.focus({ preventScroll: true });
  if (part.select) part.select();
  else if (part.isContentEditable) getSelection()?.selectAllChildren(part);
  return isWithin(getFocusedElement(), part);
};

export function blurWidget() {
  const { frame, popups } = requireSession();
  const focused = /** @type {HTMLElement | null} */ (getFocusedElement());
  if (!focused || ![frame, ...popups].some((root) => isWithin(focused, root))) return false;
  beginGesture(null);
  setBlurredField(focused);
  focused.blur();
  return true;
}

/** @param {Element} element */
const mayReactToClick = (element) =>
  isControl(element) ||
  element.matches("label, tr, [role=row], [role=grid]") ||
  getComputedStyle(element).cursor === "pointer";

/** @type {ProbeApi["aimOutsideWidget"]} */
export const aimOutsideWidget = () => {
  const { frame } = requireSession();
  const boundary = findClosest(frame, `${DIALOGS}, body`);
  for (let ancestor = getParent(frame); ancestor && isWithin(ancestor, boundary); ancestor = getParent(ancestor)) {
    if (findClosest(ancestor, mayReactToClick)) continue;
    const { left, top, width, height } = ancestor.getBoundingClientRect();
    const isInert = !isClickable(ancestor) && width > frame.getBoundingClientRect().width + 10;
    const points = [[0.99, 0.02], [0.99, 0.5], ...SAMPLE_POINTS].map(
      ([x, y]) => /** @type {Point} */ ([left + x * width, top + y * height]),
    );
    const point = isInert && points.find((candidate) => getElementAtPoint(...candidate) === ancestor);
    if (!point) continue;
    beginGesture(ancestor);
    return point;
  }
  return null;
};

/**
 * Whether the options of `scroller` leave part of its view empty, as those of a virtual list do until its debounce ends.
 * @param {Element} scroller
 */
function hasUnrenderedOptions(scroller) {
  const options = withCaches(() => listOptions(scroller, { isPopup: true }));
  if (!options.length) return true;
  const [view, first, last] = [scroller, options[0], options[options.length - 1]].map((part) =>
    part.getBoundingClientRect(),
  );
  return first.top - view.top > 2 * first.height || view.bottom - last.bottom > last.height;
}

/** @type {ProbeApi["scrollOptions"]} */
export const scrollOptions = async (id, isRewind) => {
  const { parts, popups, frame } = requireSession();
  const isScroller = (/** @type {Element} */ part) =>
    [frame, ...popups].some((root) => isWithin(part, root)) &&
    part.scrollHeight > part.clientHeight + 4 &&
    getComputedStyle(part).overflowY !== "visible";
  const scroller =
    findClosest(getParent(parts[id]), isScroller) ??
    popups.flatMap((popup) => queryAll("*", popup).slice(0, MAX_SCROLLER_SEARCH_COUNT)).find(isScroller);
  if (!scroller) return false;
  const previousTop = scroller.scrollTop;
  beginGesture(null);
  scroller.scrollTo({ top: isRewind ? 0 : previousTop + scroller.clientHeight, behavior: "instant" });
  if (scroller.scrollTop === previousTop) return false;
  const deadline = performance.now() + RENDER_TIMEOUT_MS;
  do await waitForFrame();
  while (hasUnrenderedOptions(scroller) && performance.now() < deadline);
  return true;
};

/** @type {ProbeApi["isSameWidget"]} */
export const isSameWidget = (number, otherNumber) => {
  const element = getConnectedElement(number);
  return !!element && isWithin(getConnectedElement(otherNumber), findFrame(element));
};
