// Captures the page as it is when the input arrives.

import { getFocusedElement, getShadowRoot, isVisible, OPAQUE_TAGS, queryAll, UNRENDERED_TAGS } from "../base/dom.js";
import { readStoredItems } from "../base/web_storage.js";
import { isNativeToggle, readValue } from "../elements/field_values.js";
import { FIELDS } from "../elements/selectors.js";

/** @import { ActionContext } from "./context.js" */

/** @param {Element} field */
export function readRawValue(field) {
  if (isNativeToggle(field)) return field.checked;
  return field.multiple && field.options ? readValue(field) : field.value;
}

/**
 * Returns the outermost elements that fail `isShown`, among the first `maxCount`.
 * @param {number} [maxCount]
 * @param {(element: Element) => boolean} [isShown]
 */
export function findHiddenElements(maxCount = 3000, isShown = isVisible) {
  /** @type {Set<Element>} */
  const elements = new Set();
  let remainingCount = maxCount;
  const visitChildren = (/** @type {ParentNode | undefined} */ parent) => {
    for (let child = parent?.firstElementChild; child && remainingCount-- > 0; child = child.nextElementSibling) {
      if (UNRENDERED_TAGS.has(child.localName)) continue;
      if (!isShown(child)) elements.add(child);
      else if (!OPAQUE_TAGS.has(child.localName) && child.localName !== "svg")
        [child, getShadowRoot(child)].forEach(visitChildren);
    }
  };
  visitChildren(document.body);
  return { elements, isComplete: remainingCount > 0 };
}

/**
 * Returns the baseline of `action`, and captures it on the first call.
 * @param {ActionContext} action
 */
export function ensureBaseline(action) {
  if (action.baseline) return action.baseline;
  const fieldValues = new Map(
    queryAll(FIELDS)
      .slice(0, 1000)
      .map((field) => [field, readRawValue(field)]),
  );
  const hidden = findHiddenElements();
  action.baseline = {
    fieldValues,
    hiddenElements: hidden.elements,
    hasAllHiddenElements: hidden.isComplete,
    storedItems: action.kind === "fill" ? null : readStoredItems(), // a fill is verified by its value
    focusedElement: getFocusedElement(),
    selection: String(getSelection()),
    scrollPosition: `${scrollX},${scrollY}`,
  };
  return action.baseline;
}
