// Whether an element still is what it was. A framework may reuse a node for another record.

import { findClosest, getParent } from "../base/dom.js";
import { editedRows } from "../base/element_sets.js";
import { stripRequiredMark } from "../base/text.js";
import { readInlineText, readVisibleText } from "../base/visible_text.js";
import { acceptsText, getFieldKind } from "./field_values.js";
import { getName, getSectionName } from "./names.js";
import { getRole, isControl, isShown } from "./roles.js";
import { computeKeyLength, findRow, readContextTexts } from "./rows.js";
import { CONTAINER_ROLES, CONTROL_ROLES, DIALOGS, FIELDS, HEADINGS, ROWS } from "./selectors.js";

/** @typedef {{ text: string, path?: string }} Subject */

/**
 * @typedef {object} Identity
 * @property {string} role
 * @property {string} name
 * @property {string | null} dialogName
 * @property {string[]} rowTexts
 * @property {string | null | undefined} rowInputValue
 * @property {number | undefined} rowCount
 * @property {Subject} [subject] Only for a button outside a row.
 */

/** @param {Element} element */
function getDialogName(element) {
  const dialog = findClosest(getParent(element), DIALOGS);
  return dialog && getName(dialog, "dialog");
}

/**
 * A row with no text of its own is identified by its first text field, until trusted input changes the row.
 * @param {Element} element
 * @param {string[]} rowTexts
 */
function readRowInputValue(element, rowTexts) {
  if (acceptsText(element) || rowTexts.some((text) => /\p{L}|\d{4}/u.test(text))) return null;
  const row = findClosest(element, ROWS);
  if (!row || editedRows.has(row)) return null;
  return [...row.getElementsByTagName("input")].find((input) => isShown(input) && getFieldKind(input) === "text")
    ?.value;
}

/**
 * @param {Element} element
 * @param {string} [role]
 * @param {string} [name]
 * @returns {Identity}
 */
export function computeIdentity(element, role = getRole(element), name = getName(element, role)) {
  const row = CONTAINER_ROLES.has(role) || role === "iframe" ? null : findRow(element);
  const rowTexts = row ? readContextTexts(row, element) : [];
  return {
    role: role === "clickable" ? "text" : role,
    name,
    dialogName: getDialogName(element),
    rowTexts,
    rowInputValue: CONTROL_ROLES.has(role) ? readRowInputValue(element, rowTexts) : null,
    rowCount: row?.parentNode?.childElementCount,
  };
}

/**
 * Returns the first lines of the short dialog around `element`, without a countdown. Null outside such a dialog.
 * @param {Element} element
 */
export function readDialogQuestion(element) {
  const dialog = findClosest(element, DIALOGS);
  if (!dialog || dialog.textContent.length >= 400 || dialog.querySelector(`${FIELDS}, ${ROWS}`)) return null;
  const lines = readVisibleText(dialog, 400, isControl).split("\n").slice(0, 2);
  return lines.join(" ").replace(/\d+(:\d\d| ?s(ec\w*)?\b)/g, "");
}

/**
 * Returns what a button outside a row acts on: its dialog's question, its card's title, or its page.
 * @param {Element} element
 * @returns {Subject}
 */
export function computeSubject(element) {
  const question = readDialogQuestion(element);
  if (question !== null) return { text: question };
  const hasTitle = (/** @type {Element} */ candidate) => candidate.firstElementChild?.matches(HEADINGS);
  const card = findClosest(element, hasTitle);
  if (card?.firstElementChild) {
    const isSimilar = (/** @type {Element | null} */ other) =>
      other && hasTitle(other) && other.localName === card.localName && other.className === card.className;
    if ([card.previousElementSibling, card.nextElementSibling].some(isSimilar))
      return { text: readInlineText(card.firstElementChild).replace(/\(\d+\)/, "") };
  }
  return { path: location.pathname + location.hash, text: getSectionName(element) };
}

/**
 * A page's heading changes often, so it is another subject only if the path has changed too.
 * @param {Element} element
 * @param {Subject} previous
 */
function hasSubjectChanged(element, previous) {
  const current = computeSubject(element);
  return previous.text !== current.text && !(previous.path && previous.path === current.path);
}

/**
 * A row stays the same when a status or a clock in it changes, as long as its key texts do not.
 * @param {Element} element
 * @param {Identity} previous
 * @param {Identity} [current]
 */
export function matchesIdentity(element, previous, current = computeIdentity(element)) {
  if (previous.role !== current.role || previous.dialogName !== current.dialogName) return false;
  if (stripRequiredMark(previous.name) !== stripRequiredMark(current.name)) return false;
  if (
    previous.rowInputValue &&
    typeof current.rowInputValue === "string" &&
    previous.rowInputValue !== current.rowInputValue
  )
    return false;
  if (previous.subject && hasSubjectChanged(element, previous.subject)) return false;
  if (!previous.rowTexts.length || previous.rowTexts.join("\n") === current.rowTexts.join("\n")) return true;
  const row = current.rowTexts.length ? findRow(element) : null;
  if (!row) return !!getFieldKind(element);
  const startsWithRowNumber = /^\W*\d{1,3}\W*$/.test(current.rowTexts[0]);
  const keyLength = Math.max(computeKeyLength(row, current.rowTexts, element), startsWithRowNumber ? 2 : 1);
  const getKey = (/** @type {Identity} */ identity) => identity.rowTexts.slice(0, keyLength).join("\n");
  return previous.rowCount === current.rowCount && getKey(previous) === getKey(current);
}
