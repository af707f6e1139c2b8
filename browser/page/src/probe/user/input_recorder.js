// Manual recording. Each of the user's gestures starts an action, as Surefoot's own input would, and is reported.
// No event is blocked or changed.

import { findHiddenElements } from "../action/baseline.js";
import { currentAction } from "../action/context.js";
import { blurField } from "../action/fields.js";
import { beginAction } from "../action/lifecycle.js";
import { readActionContext } from "../action/page_context.js";
import { buildChangeReport } from "../action/report.js";
import { withCaches } from "../base/aria.js";
import { callHook, sendReport } from "../base/channel.js";
import { findClosest, getElementAtPoint, getEventTarget, getFocusedElement, getParent, isWithin } from "../base/dom.js";
import { acceptsText, getFieldKind, isToggleKind, readValue } from "../elements/field_values.js";
import { findClickTarget, isEditor } from "../elements/roles.js";
import { describeElement } from "../elements/target.js";
import { getPageState } from "../snapshot/page_state.js";
import { describeWithDuplicates } from "../snapshot/search.js";
import { isPageInput } from "./control_banner.js";

/** @import { ChangeData, TargetData } from "../../protocol.js" */
/** @import { Point } from "../base/geometry.js" */

/** @typedef {{ kind?: string, value?: string | null, to?: TargetData | null, over?: boolean }} GestureDetails */

const MIN_DRAG_DISTANCE = 12;

let isRecording = false;
/** @type {{ id: string, kind: string, element: Element | null, startPoint: Point | null } | null} */
let gesture = null;
/** @type {Element | null} */
let lastClickedElement = null;
/**
 * The elements that were hidden when the last gesture ended.
 * @type {Element[]}
 */
let hiddenElements = [];
/** @type {Element[]} */
let hoveredElements = [];
/** @type {File[]} */
let chosenFiles = [];

/** @param {boolean} isEnabled */
export function setRecording(isEnabled) {
  isRecording = isEnabled;
  hiddenElements = [
    ...hiddenElements.filter((element) => element.parentElement?.matches(":hover")),
    ...findHiddenElements().elements,
  ];
}

/** @param {number} index */
export const getChosenFile = (index) => chosenFiles[index];

/**
 * Returns what the last gesture has changed so far, for when the user acts before the page has settled.
 * @param {{ blursField: boolean }} options
 * @returns {Partial<ChangeData> | null}
 */
function summarizeLastGesture({ blursField }) {
  const action = currentAction;
  if (!gesture || action?.id !== gesture.id) return null;
  if (blursField && gesture.kind === "fill") {
    action.hasConsideredBlur = true;
    blurField(action);
  }
  const report = withCaches(() => buildChangeReport(action));
  const { effects, opened_dialog, is_delayed, picker_event } = report;
  return { effects, opened_dialog, is_delayed, picker_event };
}

/**
 * @param {string} kind
 * @param {Element | null} element
 * @param {GestureDetails} [details]
 * @param {Point | null} [startPoint]
 */
function startGesture(kind, element, details = {}, startPoint = null) {
  const previous = summarizeLastGesture({ blursField: kind !== "press" });
  const id = `manual${Math.random()}`;
  gesture = { id, kind, element, startPoint };
  withCaches(() => {
    const description = element && describeWithDuplicates(element);
    const page = getPageState();
    const context = readActionContext(element, kind, "page");
    sendReport({ t: "gesture", id, kind, previous, ...description, page, origin, context, ...details });
    beginAction({ id, kind }, element, { isGestureActive: true });
  });
  setTimeout(() => callHook("endGesture"));
}

/** @param {GestureDetails} details */
const amendGesture = (details) => sendReport({ t: "amend", id: gesture?.id, ...details });

/**
 * @param {string} kind
 * @param {Element | null} element
 */
const isInProgress = (kind, element) =>
  gesture?.kind === kind && gesture.element === element && currentAction?.id === gesture.id;

/**
 * Returns the element whose hover revealed the menu around `element`.
 * @param {Element} element
 */
function findHoverTrigger(element) {
  const menu = hiddenElements.find((candidate) => isWithin(element, candidate));
  if (!menu || /^(|static)$/.test(getComputedStyle(menu).position)) return null;
  const menuParent = getParent(menu);
  if (menuParent === document.body) return null;
  const trigger = hoveredElements.findLast((hovered) => isWithin(hovered, menuParent) && !isWithin(hovered, menu));
  return trigger && !isWithin(gesture?.element, menuParent) ? findClickTarget(trigger) : null;
}

/** @param {Element} target */
function handlePointerOver(target) {
  hoveredElements = [...hoveredElements.slice(-30), target];
  if (!currentAction?.baseline) return;
  // What the pointer reveals on its way to the next element is not an effect of the last gesture.
  for (const hidden of currentAction.baseline.hiddenElements) {
    const parent = getParent(hidden);
    if (isWithin(target, parent) && !isWithin(currentAction.element, parent))
      currentAction.baseline.hiddenElements.delete(hidden);
  }
}

/**
 * @param {Element} target
 * @param {MouseEvent} event
 */
function handlePointerDown(target, { clientX, clientY, button }) {
  const element = withCaches(() => findClickTarget(target));
  lastClickedElement = element;
  if (/select|list|stepped|file/.test(getFieldKind(element)) || element.localName === "option") return;
  const trigger = findHoverTrigger(element);
  if (trigger) startGesture("hover", trigger, { over: true });
  const { x, y } = element.getBoundingClientRect();
  const offset = element.localName === "canvas" ? `${Math.round(clientX - x)},${Math.round(clientY - y)}` : null;
  const leftButtonKind = offset ? "click_at" : "click";
  startGesture(button === 2 ? "right_click" : leftButtonKind, element, { value: offset }, [clientX, clientY]);
}

/** @param {MouseEvent} event */
function handlePointerUp({ clientX, clientY }) {
  if (!gesture?.startPoint || !gesture.element) return;
  const { element, startPoint } = gesture;
  const movement = [clientX - startPoint[0], clientY - startPoint[1]].map(Math.round);
  gesture.startPoint = null;
  if (Math.hypot(...movement) < MIN_DRAG_DISTANCE || acceptsText(element) || !getSelection()?.isCollapsed) {
    amendGesture({ over: true });
    return;
  }
  const hit = document.elementsFromPoint(clientX, clientY).find((candidate) => !isWithin(candidate, element));
  const dropTarget = hit && !isWithin(element, hit) ? withCaches(() => describeElement(findClickTarget(hit))) : null;
  amendGesture({ kind: "drag", to: dropTarget, value: dropTarget ? null : String(movement), over: true });
}

/** @param {Element} target */
function handleDoubleClick(target) {
  const element = withCaches(() => findClickTarget(target));
  if (!acceptsText(element)) startGesture("double_click", element, { over: true });
}

/**
 * Records a key that is a command. Keys that edit text are recorded as the field's value.
 * @param {KeyboardEvent} event
 */
function handleKeyDown(event) {
  const { key, shiftKey } = event;
  const element = getFocusedElement() === document.body ? null : getFocusedElement();
  const modifiers = ["Control", "Alt", "Meta"].filter((name) => event.getModifierState(name));
  const isTextField = !!element && acceptsText(element);
  const isMultiline = element && (element.localName === "textarea" || isEditor(element));
  const isEditingKey = isTextField && /^([acvxyz]|Arrow\w+|Backspace|Delete|Home|End)$/i.test(key);
  const isShortcut =
    modifiers.length && !event.getModifierState("AltGraph") && !isEditingKey && !modifiers.includes(key);
  const movesSuggestion = element?.role === "combobox" && isTextField && /^Arrow(Up|Down)$/.test(key);
  const isActivatingSpace = key === " " && element && !getFieldKind(element);
  const isCommandEnter = key === "Enter" && (!isMultiline || (shiftKey && element.localName !== "textarea"));
  if (!(isShortcut || movesSuggestion || isActivatingSpace || isCommandEnter || key === "Escape") || element?.options)
    return;
  const keys = [...modifiers, ...(shiftKey ? ["Shift"] : []), isActivatingSpace ? "Space" : key];
  startGesture("press", element, { value: keys.join("+"), over: true });
}

function handleKeyUp() {
  const element = gesture?.element;
  if (element && isInProgress("fill", element)) amendGesture({ value: withCaches(() => readValue(element)) });
}

/**
 * @param {Element} target
 * @param {InputEvent} event
 */
function handleBeforeInput(target, { inputType }) {
  const element = findClosest(target, acceptsText);
  if (/^insert(LineBreak|Paragraph)$/.test(inputType) && isInProgress("press", element)) return;
  if (element && !isInProgress("fill", element)) startGesture("fill", element);
}

/** @param {Element} target */
function handleInput(target) {
  const fieldKind = getFieldKind(target);
  if (fieldKind === "file") {
    chosenFiles = [...(target.files ?? [])];
    startGesture("upload", lastClickedElement ?? target, { over: true });
  } else if (fieldKind) {
    const isClickedToggle = isToggleKind(fieldKind) && isInProgress("click", target);
    if (!isClickedToggle && !isInProgress("fill", target)) startGesture("fill", target);
    amendGesture({ kind: "fill", value: withCaches(() => readValue(target)), over: !acceptsText(target) });
  }
}

/**
 * Each handler declares the event type that it is registered for.
 * @type {Record<string, (target: Element, event: MouseEvent & KeyboardEvent & InputEvent) => void>}
 */
const HANDLERS = {
  pointerover: handlePointerOver,
  pointerdown: handlePointerDown,
  pointerup: (_, event) => handlePointerUp(event),
  drop: (_, event) => handlePointerUp(event),
  dblclick: handleDoubleClick,
  keydown: (_, event) => handleKeyDown(event),
  keyup: handleKeyUp,
  beforeinput: handleBeforeInput,
  input: handleInput,
};

export const RECORDED_EVENTS = Object.keys(HANDLERS);

/**
 * The listener for `RECORDED_EVENTS`.
 * @param {Event} event
 */
export function recordUserInput(event) {
  if (!isRecording || !isPageInput(event)) return;
  const inputEvent = /** @type {MouseEvent & KeyboardEvent & InputEvent} */ (event);
  const isPointer = event.type.startsWith("pointer") || event.type === "dblclick";
  const target = isPointer ? getElementAtPoint(inputEvent.clientX, inputEvent.clientY) : getEventTarget(event);
  if (target instanceof Element && target !== document.documentElement) HANDLERS[event.type](target, inputEvent);
}
