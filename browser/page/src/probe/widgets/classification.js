// Which kind of widget an element is, as far as that shows before it is given input.

import { hasArea, isVisible, queryAll } from "../base/dom.js";
import { findCharacterInputs } from "../elements/field_values.js";
import { getRole, isShown } from "../elements/roles.js";
import { findToggleGroup } from "../elements/selection.js";
import { CELLS, FIELDS } from "../elements/selectors.js";
import { listMonths } from "./calendar.js";
import { declaresPopup, findFrame, findGroup, hasSelectMarkup, POPUP_ROLES } from "./display.js";
import { listOptions } from "./options.js";
import { findSegmentGroup } from "./segments.js";

/** @import { InputPlan } from "../../protocol.js" */
/** @import { FieldKind } from "../elements/field_values.js" */

/**
 * Returns the combobox that is drawn in place of a hidden native select.
 * @param {Element} select
 */
export function findSelectProxy(select) {
  const isHidden = select.localName === "select" && (select.ariaHidden === "true" || !hasArea(select));
  const comboboxes = isHidden ? [...(select.nextElementSibling?.querySelectorAll("[role=combobox]") ?? [])] : [];
  return comboboxes.find(isShown) ?? null;
}

/**
 * Returns the only field or combobox in `element`, or the first box of the code that it holds.
 * @param {Element} element
 */
export function findInnerField(element) {
  if (element.localName === "select") return findSelectProxy(element);
  const fields = queryAll(`${FIELDS}, [role=combobox], [contenteditable=true]`, element).filter(
    (field) => isShown(field) && field.ariaHidden !== "true",
  );
  return fields.length === 1 || (fields.length && findCharacterInputs(fields[0]).length === fields.length)
    ? fields[0]
    : null;
}

/**
 * An element with no role is only clicked for a fill if its markup, or a hidden list or form field, shows that it is a
 * select.
 * @param {Element} element
 */
function isPlainSelect(element) {
  if (element.ariaExpanded || (getRole(element) === "clickable" && hasSelectMarkup(element))) return true;
  const isHiddenPart = (/** @type {Element} */ part) => !isVisible(part) || part.ariaHidden === "true";
  const hiddenParts = queryAll(`input, select, ul, ${POPUP_ROLES}`, findGroup(findFrame(element))).filter(isHiddenPart);
  return (getRole(element) === "clickable" || !!element.labels?.length) && hiddenParts.length > 0;
}

/**
 * @param {Element} element
 * @param {FieldKind} fieldKind
 * @param {string} value The requested value.
 * @returns {InputPlan["widget"]}
 */
export function classifyWidget(element, fieldKind, value) {
  if (fieldKind === "choice" || (fieldKind === "check" && value.startsWith("[")))
    return findToggleGroup(element) ? "choices" : "";
  if (!/^(|text|editor|slider)$/.test(fieldKind)) return "";
  const isInlineCalendar = !fieldKind && listMonths(element).length > 0;
  if (isInlineCalendar) return "calendar";
  if (!fieldKind && element.matches(CELLS)) return "cell";
  if (findSegmentGroup(element)) return "segments";
  if (fieldKind) return fieldKind === "text" && element.localName === "input" && declaresPopup(element) ? "popup" : "";
  if (declaresPopup(element)) return "popup";
  if (listOptions(element, { isPopup: false }).length > 1) return "choices";
  if (findInnerField(element)) return "wrapper";
  return isPlainSelect(element) ? "popup" : "";
}
