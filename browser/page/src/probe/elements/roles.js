// An element's role and state. ARIA roles come from Playwright's code.

import { getAria } from "../base/aria.js";
import { findClosest, getParent, getShadowRoot, hasArea, isVisible, queryAll } from "../base/dom.js";
import { clickListenerElements } from "../base/element_sets.js";
import { hasHoverCursor } from "../base/hover_cursor.js";
import { CONTAINER_ROLES, CONTROL_ROLES, CONTROLS, DIALOGS, LEAF_ROLES, LISTS } from "./selectors.js";

/** @param {Element} element */
export const isControl = (element) => element.matches(CONTROLS);
/** @param {Element} element */
export const isDisabled = (element) => getAria().getAriaDisabled(element);
/** @param {Element} element */
export const isReadOnly = (element) => getAria().getReadonly(element) === true;
/** @param {string} role */
export const isPlainRole = (role) => role === "text" || role === "clickable";

/**
 * Whether `element` is the root of an editable region.
 * @param {Element} element
 */
export const isEditor = (element) =>
  !!element.isContentEditable &&
  element !== document.documentElement &&
  (element === document.body || !element.parentElement?.isContentEditable);

/** @param {Element} element */
const hasClickListener = (element) =>
  clickListenerElements.has(element) ||
  element.matches("[onclick], [ondblclick], [onmousedown], [draggable=true], summary");

/**
 * Whether `element` may contain controls. With `includesClickable`, clickable elements with no role count too.
 * @param {Element} element
 * @param {{ includesClickable: boolean }} options
 * @returns {boolean}
 */
export function hasControls(element, { includesClickable }) {
  if (element.querySelector(`${CONTROLS}, iframe, [role=grid], [role=treegrid]`)) return true;
  const descendants = element.getElementsByTagName("*");
  return (
    descendants.length > 60 ||
    [...descendants].some((child) => getShadowRoot(child) || (includesClickable && isClickable(child)))
  );
}

/**
 * Whether a click on `element` may have an effect. A list's listener applies to its items.
 * @param {Element} element
 * @param {CSSStyleDeclaration} [style]
 * @returns {boolean}
 */
export function isClickable(element, style = getComputedStyle(element)) {
  if (element === document.body || element === document.documentElement || element.control) return false;
  if (hasClickListener(element) || hasHoverCursor(element)) return true;
  const parent = getParent(element);
  if (!parent) return false;
  const isItemOfClickableList = parent.matches(LISTS) && (hasClickListener(parent) || style.cursor === "pointer");
  if (isItemOfClickableList && !hasControls(element, { includesClickable: true })) return true;
  return /^(pointer|grab|move)$/.test(style.cursor) && getComputedStyle(parent).cursor !== style.cursor;
}

/**
 * Returns the role, if it is one that a snapshot shows.
 * @param {Element} element
 */
export function getSemanticRole(element) {
  const tag = element.localName;
  if (tag === "iframe" || tag === "frame") return "iframe";
  const isGeneric = (tag === "div" || tag === "span" || tag === "td") && !element.hasAttribute("role");
  const role = isGeneric ? null : getAria().getAriaRole(element);
  if (CONTROL_ROLES.has(role)) return role;
  if (isEditor(element) || tag === "input") return "textbox";
  if (LEAF_ROLES.has(role) || CONTAINER_ROLES.has(role) || role === "row") return role;
  return tag === "canvas" ? tag : null;
}

/** @param {Element} element */
export const getRole = (element) => getSemanticRole(element) ?? (isClickable(element) ? "clickable" : "text");

/**
 * Returns the control that a click on `element` is meant for.
 * @param {Element} element
 * @returns {Element}
 */
export function findClickTarget(element) {
  const control = findClosest(element, (ancestor) => CONTROL_ROLES.has(getSemanticRole(ancestor)) || ancestor.control);
  return control?.control ?? control ?? findClosest(element, (ancestor) => isClickable(ancestor)) ?? element;
}

/**
 * Returns the label that receives the click for a hidden or tiny field, such as a styled checkbox.
 * @param {Element} element
 */
export const findVisibleLabel = (element) =>
  [...(element.labels ?? [])].find((label) => isVisible(label) && hasArea(label));

/**
 * Whether `element` is visible, or is a checkbox or radio button with a visible label.
 * @param {Element} element
 */
export const isShown = (element) =>
  isVisible(element) || (/^(checkbox|radio)$/.test(element.type ?? "") && !!findVisibleLabel(element));

/**
 * Whether `dialog` is closed by being positioned above the document, where no scrolling reaches it.
 * @param {Element} dialog
 */
export function isAboveDocument(dialog) {
  const { bottom, height } = dialog.getBoundingClientRect();
  if (bottom > 0 || !height) return false;
  const { position } = getComputedStyle(dialog);
  const { offsetParent, offsetTop } = /** @type {HTMLElement} */ (dialog);
  const isInDocument = position === "absolute" && offsetParent === document.body && offsetTop + height <= 1;
  return position === "fixed" || isInDocument;
}

/** @param {Element} dialog */
const isDialogOpen = (dialog) =>
  isVisible(dialog) &&
  !isAboveDocument(dialog) &&
  (hasArea(dialog) || (!!dialog.firstElementChild && hasArea(dialog.firstElementChild)));

export const listOpenDialogs = () => queryAll(DIALOGS).filter(isDialogOpen);
