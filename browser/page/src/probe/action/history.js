// What earlier actions in this document did.

import { getFocusedElement, getParent } from "../base/dom.js";
import { editedFields, toggledFields } from "../base/element_sets.js";
import { compact } from "../base/text.js";
import { getFieldKind, isToggleKind } from "../elements/field_values.js";

const MAX_ELEMENT_COUNT = 50;
const MAX_LINEAGE_LENGTH = 6;
/**
 * Each element that an action used, followed by its nearest ancestors.
 * @type {WeakRef<Element>[][]}
 */
const actedElements = [];
/**
 * The field that the latest action filled and then blurred.
 * @type {HTMLElement | null}
 */
export let blurredField = null;

/** @param {HTMLElement | null} field */
export function setBlurredField(field) {
  blurredField = field;
}

/** @param {string} kind */
export const isPassiveKind = (kind) => kind === "hover" || kind === "scroll";

/**
 * @param {Element} element
 * @param {string} kind
 */
export function recordActedElement(element, kind) {
  if (isPassiveKind(kind)) return;
  const isToggle = isToggleKind(getFieldKind(element));
  if (isToggle && (kind === "fill" || kind === "click")) toggledFields.add(element);
  if (isToggle || /^(fill|type|upload)$/.test(kind)) editedFields.add(element);
  const lineage = [element];
  for (let parent = getParent(element); parent && lineage.length < MAX_LINEAGE_LENGTH; parent = getParent(parent))
    lineage.push(parent);
  if (actedElements.push(lineage.map((node) => new WeakRef(node))) > MAX_ELEMENT_COUNT) actedElements.shift();
}

/**
 * Returns the elements that earlier actions used, or the ancestor that outlived one's removal.
 * `target` is left out, so that a recording and a replay agree.
 * @param {Element | null} target
 */
export const listActedElements = (target) =>
  compact(
    actedElements.map((lineage) => lineage.map((reference) => reference.deref()).find((node) => node?.isConnected)),
  ).filter((element) => element !== target);

/** Returns the element that a key press without a ref would reach. */
export function getKeyboardTarget() {
  const focused = getFocusedElement();
  return focused && focused !== document.body ? focused : blurredField;
}
