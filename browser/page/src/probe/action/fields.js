// Prepares a field for real keys. Wherever keys can do it, a value is committed by trusted input.

import { withCaches } from "../base/aria.js";
import { callHook } from "../base/channel.js";
import { findClosest, getFocusedElement, isVisible, isWithin, queryAll } from "../base/dom.js";
import { keyListenerElements, passwordFields, valueReaders, widgetFrames } from "../base/element_sets.js";
import { collapseWhitespace } from "../base/text.js";
import { waitForActivity, waitForTask } from "../base/timing.js";
import {
  acceptsText,
  findCharacterInputs,
  findEditorSurface,
  getFieldKind,
  getOptionLabel,
  readValue,
} from "../elements/field_values.js";
import { isEditor, isReadOnly } from "../elements/roles.js";
import { CONTROLS } from "../elements/selectors.js";
import { classifyWidget, findSelectProxy } from "../widgets/classification.js";
import { joinCharacterInputs } from "../widgets/values.js";
import { ensureBaseline } from "./baseline.js";
import { currentAction, requireAction } from "./context.js";
import { computeDiff, listSubtrees } from "./dom_diff.js";
import { blurredField, setBlurredField } from "./history.js";

/** @import { AimOptions, InputPlan, OptionMatch, ProbeApi } from "../../protocol.js" */
/** @import { FieldKind } from "../elements/field_values.js" */
/** @import { ActionContext } from "./context.js" */

const KEY_HANDLER_ATTRIBUTES = "[onkeydown], [onkeyup], [onkeypress]";
/** @type {WeakSet<Element>} */
const typedSelects = new WeakSet();

/**
 * @param {HTMLOptionElement[]} options
 * @param {string} requested
 * @returns {OptionMatch}
 */
function findOption(options, requested) {
  const label = collapseWhitespace(requested);
  /** @type {((option: HTMLOptionElement) => boolean)[]} */
  const tests = [
    (option) => getOptionLabel(option) === label,
    (option) => getOptionLabel(option).toLowerCase() === label.toLowerCase(),
    (option) => option.value === requested,
  ];
  const matches = tests.map((test) => options.filter(test)).find((candidates) => candidates.length);
  if (!matches) return { problem: "no option" };
  if (new Set(matches.map((option) => option.value)).size > 1) return { problem: "ambiguous option" };
  return matches[0].matches(":disabled")
    ? { problem: "disabled option" }
    : { index: matches[0].index, label: getOptionLabel(matches[0]) };
}

/**
 * Whether the page may listen to the keys typed into `element`. An editor would complete brackets and indent lines.
 * @param {Element} element
 * @param {FieldKind} field
 */
function observesKeys(element, field) {
  if (field === "editor") return keyListenerElements.has(element) && !isCodeEditor(element);
  return !!callHook("hasKeyListener") || !!findClosest(element, KEY_HANDLER_ATTRIBUTES);
}

/** @type {ProbeApi["chooseTypingMode"]} */
export const chooseTypingMode = (expectedValue) => {
  const field = document.activeElement;
  const takesInsertedText =
    expectedValue !== null &&
    field?.value === expectedValue &&
    !findClosest(field, KEY_HANDLER_ATTRIBUTES) &&
    callHook("hasOnlyDelegatedKeyListener");
  if (takesInsertedText) return "inserted";
  return currentAction?.hasDeferredWork ? "sequential" : "batched";
};

/** @param {Element} element */
const isCodeEditor = (element) => !!findEditorSurface(element) || /mono/i.test(getComputedStyle(element).fontFamily);

/** @param {number} index */
export async function focusCharacterBox(index) {
  const { action, element } = requireAction();
  await waitForTask();
  const box = /** @type {HTMLInputElement | undefined} */ (findCharacterInputs(element)[index]);
  if (box && passwordFields.has(element)) passwordFields.add(box);
  action.hasBlurredField = true;
  box?.focus();
  box?.select();
}

/**
 * Returns what the server needs to give `element` the requested value.
 * @param {Element} element
 * @param {AimOptions} options
 */
export function buildInputPlan(element, { value = "", values }) {
  const field = getFieldKind(element);
  const focused = getFocusedElement();
  /** @type {InputPlan} */
  const plan = {
    field,
    value: readValue(element, field),
    hovered: element.matches(":hover"),
    blurs_field: !!focused && !isWithin(focused, element) && acceptsText(focused),
  };
  if (!values) return plan;
  valueReaders.delete(element);
  const boxCount = value.length > 1 ? findCharacterInputs(element).length : 0;
  if (boxCount > 1) joinCharacterInputs(element);
  const editorSurface = findEditorSurface(element);
  if (editorSurface) widgetFrames.set(editorSurface, false);
  Object.assign(plan, {
    widget: boxCount > 1 ? "" : classifyWidget(element, field, value),
    is_read_only: !!field && isReadOnly(element) && !(field === "slider" && element.type === "range"),
    box_count: boxCount,
    is_code_editor: field === "editor" && isCodeEditor(element),
    keyed: observesKeys(element, field),
  });
  if (!element.options) return plan;
  const options = [...element.options];
  plan.options = (field === "list" ? values : [value]).map((requested) => findOption(options, requested));
  if (plan.options.some(({ problem }) => problem)) plan.labels = options.slice(0, 300).map(getOptionLabel);
  const isMissing = plan.options.some(({ problem }) => problem === "no option");
  if (isMissing && findSelectProxy(element)) plan.widget = "wrapper"; // its search may load the option
  if (field === "list") plan.selected = [...(element.selectedOptions ?? [])].map((option) => option.index);
  return plan;
}

export const hasFocus = () => document.hasFocus() && !/^i?frame$/.test(getFocusedElement()?.localName ?? "");

/**
 * @param {boolean} selectsAll
 * @param {boolean} isSecret
 */
export const focusField = (selectsAll, isSecret) => {
  const { action, element } = requireAction();
  if (isSecret) passwordFields.add(element);
  const baseline = ensureBaseline(action);
  if (element === document.body) window.focus();
  if (!isWithin(getFocusedElement(), element)) {
    const FOCUSABLE = `${CONTROLS}, [tabindex]`;
    const focusable = element.matches(FOCUSABLE) ? element : (queryAll(FOCUSABLE, element).find(isVisible) ?? element);
    /** @type {HTMLElement} */ (focusable).focus({ preventScroll: true });
    if (acceptsText(element) && !selectsAll) getSelection()?.modify("move", "forward", "documentboundary");
  }
  if (selectsAll && element.select) element.select();
  else if (selectsAll && isEditor(element)) getSelection()?.selectAllChildren(element);
  baseline.focusedElement = getFocusedElement();
  return isWithin(baseline.focusedElement, element) || element === document.body;
};

/**
 * Does what the server would request next for a text field or a select that lacks its value, and notes it in `plan`.
 * @param {InputPlan} plan
 * @param {string | undefined} requestedValue
 */
export function focusInAdvance(plan, requestedValue) {
  const option = plan.options?.[0];
  const mayBeDate = /\d[-/.: ]/.test(requestedValue ?? ""); // its picker has to be seen opening
  if (plan.widget || plan.is_read_only) return;
  if (plan.field === "text" && plan.value !== requestedValue && !mayBeDate) plan.focused = focusField(true, false);
  if (plan.field === "select" && option?.index !== undefined && plan.value !== option.label) {
    plan.focused = focusField(false, false);
    if (plan.focused) plan.key = preselectOption(option.index);
  }
}

/**
 * Returns whether a code editor took `text` as a paste, which it does not indent or complete. The user's clipboard
 * is not involved.
 * @param {string} text
 */
export function pasteText(text) {
  const { element } = requireAction();
  if (!element.editContext && !(findEditorSurface(element) && text.includes("\n"))) return false;
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return !element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}

export function markFocusedFieldSecret() {
  const focused = getFocusedElement();
  if (focused) passwordFields.add(focused);
}

/**
 * @param {ActionContext} action
 * @param {Element} element
 */
function dispatchValueEvents(action, element) {
  action.hasReachedElement = true;
  callHook("startAction", { id: action.id, kind: action.kind, isGestureActive: true });
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/** @param {number} index */
export const preselectOption = (index) => {
  const { action, element } = requireAction();
  const select = /** @type {HTMLSelectElement} */ (element);
  if (typedSelects.has(select)) {
    select.blur(); // ends the type-ahead session of the earlier fill
    select.focus({ preventScroll: true });
  }
  typedSelects.add(select);
  unmuteInput();
  select.selectedIndex = select.length > 1 ? (index || select.length) - 1 : -1;
  action.pendingOptionIndex = index;
  return getOptionLabel(select.options[index]).match(/^[\p{L}\p{N}\p{P}]/u)?.[0] ?? "\ufffd";
};

/**
 * Selects the option with synthetic events if no character leads to it, as none does to an empty label.
 * @param {ActionContext} action
 */
export function selectPendingOption(action) {
  const { pendingOptionIndex: index, element } = action;
  action.pendingOptionIndex = null;
  if (index === null || !(element instanceof HTMLSelectElement) || action.hasUnmutedInputEvent) return;
  element.selectedIndex = index;
  dispatchValueEvents(action, element);
}

/** @type {ProbeApi["scrollToOption"]} */
export const scrollToOption = (index) => {
  const option = /** @type {HTMLSelectElement} */ (requireAction().element).options[index];
  option.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { x, y, height } = option.getBoundingClientRect();
  return [x + 8, y + height / 2];
};

/** @type {ProbeApi["presetValue"]} */
export const presetValue = (value) => {
  const { action, element } = requireAction();
  const input = /** @type {HTMLInputElement} */ (element);
  const oldValue = input.value;
  input.value = value;
  if (value && !input.value) {
    input.value = oldValue;
    return { problem: input.type };
  }
  const isAtMaximum =
    input.type === "range" ? +input.value >= +(input.max || 100) : !!input.max && input.value >= input.max;
  action.isMuted = !!value && input.type !== "color";
  if (!action.isMuted) return { keys: null };
  return { keys: isAtMaximum ? ["ArrowDown", "ArrowUp"] : ["ArrowUp", "ArrowDown"] };
};

export function unmuteInput() {
  const { action, element } = requireAction();
  action.isMuted = false;
  const recordInputEvent = () => {
    if (currentAction) currentAction.hasUnmutedInputEvent = true;
  };
  element.addEventListener("input", recordInputEvent, { once: true });
}

/** @type {ProbeApi["forceValue"]} */
export const forceValue = (value) => {
  const { action, element } = requireAction();
  if (action.hasUnmutedInputEvent) return;
  element.value = value;
  dispatchValueEvents(action, element);
};

/** @type {ProbeApi["waitForValueChange"]} */
export const waitForValueChange = async (oldValue) => {
  const { element } = requireAction();
  await waitForTask();
  if (Number(readValue(element)) === oldValue) await waitForActivity(200);
  return readValue(element);
};

/**
 * Blurs the action's field, as a user would, so that it commits its value. Returns whether it did.
 * That would close a list of suggestions, so a field that shows one keeps the focus.
 * @param {ActionContext} action
 */
export function blurField(action) {
  const { element } = action;
  if (!element || action.hasBlurredField || !isWithin(getFocusedElement(), element)) return false;
  const maySuggest = element.role === "combobox" || element.ariaAutoComplete || element.ariaHasPopup || element.list;
  const isFirstAttempt = !action.hasConsideredBlur;
  action.hasConsideredBlur = true;
  if (isFirstAttempt && (maySuggest || action.waits.size)) return false;
  const isSuggestionList = (/** @type {Element} */ root) =>
    !isWithin(root, element) &&
    (root.matches("li, ul, [role=option], [role=listbox], [role=menu]") ||
      root.querySelector("li, [role=option], [role=gridcell], td"));
  if (
    element.ariaExpanded === "true" ||
    withCaches(() => listSubtrees(computeDiff(action).changes).some(isSuggestionList))
  )
    return false;
  action.hasBlurredField = true;
  setBlurredField(/** @type {HTMLElement} */ (getFocusedElement()));
  blurredField?.blur();
  return true;
}
