// Whether an option, a tab or a radio button is selected.

import { getAria } from "../base/aria.js";
import { findClosest, isWithin, queryAll } from "../base/dom.js";
import { readInlineText } from "../base/visible_text.js";
import { acceptsText, getFieldKind, readValue } from "./field_values.js";
import { isReadOnly } from "./roles.js";
import { FIELDS } from "./selectors.js";

const listOpenDropdowns = () => queryAll("[role=combobox][aria-expanded=true]");

/**
 * In an open dropdown, `aria-selected` only follows the pointer or the arrow keys, and does not count.
 * @param {Element} element
 */
export function isSelected(element) {
  if (getFieldKind(element) === "choice") return readValue(element) === "true";
  return !!getAria().getAriaSelected(element) && !(element.role === "option" && listOpenDropdowns().length > 0);
}

/**
 * Whether `element` is the option that an open single-select, non-editable dropdown already shows as its value.
 * @param {Element} element
 */
export function isCurrentOption(element) {
  if (element.role !== "option" || element.ariaSelected !== "true") return false;
  const showsOption = (/** @type {Element} */ dropdown) =>
    (acceptsText(dropdown) ? isReadOnly(dropdown) && dropdown.value : readInlineText(dropdown)) ===
    readInlineText(element);
  return !findClosest(element, "[aria-multiselectable=true]") && listOpenDropdowns().some(showsOption);
}

/**
 * Returns the element that holds the radio button or checkbox `element` and the others of its group. Checkboxes are a
 * group only if they share a name, are in an element with that role, or are the only fields of a part of their form.
 * @param {Element} element
 */
export function findToggleGroup(element) {
  const isCheckbox = getFieldKind(element) === "check";
  const selector = isCheckbox ? "input[type=checkbox], [role=checkbox]" : "input[type=radio], [role=radio]";
  const namesakes = element.name
    ? queryAll(selector).filter((toggle) => toggle.name === element.name && toggle.form === element.form)
    : [];
  const isCheckboxList = (/** @type {Element} */ ancestor) =>
    ancestor.matches("fieldset, [role=group]") ||
    (!ancestor.matches("html, body, main, form, table, tbody") &&
      !ancestor.querySelector("form, table, h1, h2") &&
      queryAll(FIELDS, ancestor).every((field) => field.matches(selector)));
  const isGroup = (/** @type {Element} */ ancestor) =>
    namesakes.length > 1
      ? namesakes.every((toggle) => isWithin(toggle, ancestor))
      : (!isCheckbox || isCheckboxList(ancestor)) && queryAll(selector, ancestor).length > 1;
  return findClosest(element, (ancestor) => ancestor.role === "radiogroup" || isGroup(ancestor));
}
