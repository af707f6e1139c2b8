// The states of the fields that an element would submit.

import { findClosest, getAttribute, getParent, isElement, isText, isWithin, queryAll } from "../base/dom.js";
import { editedFields } from "../base/element_sets.js";
import { collapseWhitespace, compact } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import { getFieldKind, getOptionLabel, isSecretKind, isToggleKind, readValue } from "../elements/field_values.js";
import { getName } from "../elements/names.js";
import { isShown } from "../elements/roles.js";
import { readRowTexts } from "../elements/rows.js";
import { BUTTONS, CONTROLS, DIALOGS, FIELDS, MAIN_REGIONS, NOTICES } from "../elements/selectors.js";
import { listUncomparedFrames } from "../widgets/values.js";

/** @import { FieldState } from "../../protocol.js" */

const MAX_FIELD_COUNT = 5000;
const STATEFUL_FIELDS = `${FIELDS}, input[type=hidden], [role=checkbox], [role=switch], [role=radio], [role=slider]`;

/**
 * Returns the text that labels `field`: its placeholder, and the text of the largest wrapper that holds no other.
 * @param {Element} field
 */
function readCaption(field) {
  let wrapper = null;
  for (let parent = getParent(field), level = 0; parent && level < 3; parent = getParent(parent)) {
    if (parent.childNodes.length > 1) level++; // a single-child wrapper does not count
    if (parent.matches(`form, body, ${MAIN_REGIONS}, ${DIALOGS}`)) break;
    if (parent.querySelectorAll(FIELDS).length > 1 || parent.textContent.length - field.textContent.length > 200) break;
    wrapper = parent;
  }
  const isExcluded = (/** @type {Element} */ element) =>
    element.matches(`${BUTTONS}, a, ${NOTICES}, ul, [role=listbox], [role=spinbutton]`);
  const following = /** @type {Element | CharacterData | null} */ ((field.closest("label") ?? field).nextSibling);
  const unit = following && isText(following) && following.data.trim() ? following : following?.nextElementSibling;
  const isUnit =
    unit && unit.textContent.trim().length <= 12 && !(isElement(unit) && unit.matches(`label, ${CONTROLS}`));
  const text = wrapper ? readInlineText(wrapper, 200, isExcluded) : "";
  const suffix = isUnit && !wrapper?.contains(unit) ? unit.textContent : "";
  return collapseWhitespace(`${text} ${suffix} ${getAttribute(field, "placeholder")}`);
}

/** @param {Element} field */
function readFieldState(field) {
  const isHidden = field.type === "hidden" || !isShown(field);
  const kind = field.type === "hidden" ? "text" : getFieldKind(field);
  if (!kind || isSecretKind(kind) || field.disabled) return null;
  const value = readValue(field, kind) ?? "";
  const isUnchecked = isToggleKind(kind) && value !== "true";
  const row = isToggleKind(kind) && findClosest(field, "tr, [role=row]");
  if (isUnchecked && (kind === "choice" || row)) return null;
  const name = getAttribute(field, "name");
  const isEmpty = !value && !editedFields.has(field);
  const label = field.type === "hidden" || (isEmpty && name) ? "" : getName(field).slice(0, 120);
  /** @type {FieldState} */
  const state = { name, label, kind, hidden: isHidden, edited: editedFields.has(field), value, submitted: [value] };
  if (field instanceof HTMLSelectElement) {
    const options = field.selectedOptions.length || field.length > 50 ? field.selectedOptions : field.options;
    state.submitted = [...field.selectedOptions].map((option) => option.value);
    state.options = [...options].map((option) => [getOptionLabel(option), option.value]);
  } else if (isToggleKind(kind)) {
    state.submitted = isUnchecked ? [] : [field.value ?? "on"];
    if (kind === "choice" || row) {
      state.value = (row && readRowTexts(row, 2).join(" | ")) || label;
      state.label = "";
    }
  }
  if (!isHidden && !isEmpty && /text|stepped|slider/.test(kind)) state.caption = readCaption(field);
  return state;
}

/**
 * Returns the states of the fields that `target` would submit. `scope` is its dialog or form, and `row` its record.
 * @param {Element | null} target
 * @param {Element | null} scope
 * @param {Element | null} row
 */
export function readFieldStates(target, scope, row) {
  const form = target?.form ?? (scope instanceof HTMLFormElement ? scope : null);
  const root = form ?? row ?? scope ?? document;
  const ownFields = [...new Set([...queryAll(STATEFUL_FIELDS, root), ...(form?.elements ?? [])])].filter((field) => {
    if (!field.matches(STATEFUL_FIELDS) || (field.type === "checkbox" && !field.checked && field.closest("tr")))
      return false;
    if (form) return (field.form ?? form) === form;
    return !field.form && (root !== document || !findClosest(field, `footer, ${DIALOGS}`));
  });
  const isSubmitted = (/** @type {Element} */ field) =>
    field.type === "hidden" || isShown(field) || (form && field.name);
  const isInOtherRow = (/** @type {Element} */ field) =>
    row && !isWithin(field, row) && isWithin(field, row.parentNode);
  const widgetFrames = listUncomparedFrames(target);
  const isWidgetPart = (/** @type {Element} */ field) =>
    !field.name && widgetFrames.some((frame) => isWithin(field, frame));
  return compact(
    ownFields
      .filter((field) => isSubmitted(field) && !isInOtherRow(field) && !isWidgetPart(field))
      .slice(0, MAX_FIELD_COUNT)
      .map(readFieldState),
  );
}
