// A row's position among the other rows of its table or list.

import { isVisible, queryAll } from "../base/dom.js";
import { toggledFields } from "../base/element_sets.js";
import { LEXICON } from "../base/lexicon.js";
import { compact, hashText } from "../base/text.js";
import { getName, getRawLabel, getSectionName } from "./names.js";
import { isControl } from "./roles.js";
import { findCounterpart, findOwnRow, findTable, getTablePart, readRowTexts } from "./rows.js";
import { ROWS } from "./selectors.js";

/** @typedef {string} ListEnd "first" or "last" */

/**
 * Returns the heading of the row's list. Groups by date come and go, so they count as one list with no title.
 * @param {Element} row
 */
export function getListTitle(row) {
  const title = row.parentElement ? getSectionName(row.parentElement) : "";
  return LEXICON.DATE_GROUP_HEADING.test(title) ? "" : title;
}

/**
 * Yields the rows of the list that have the same structure as `row`, starting at `end`.
 * @param {Element} row
 * @param {ListEnd} end
 */
export function* iterateSimilarRows(row, end) {
  /** @type {ArrayLike<Element>} */
  const rows = (row.localName === "tr" && row.closest("table")?.rows) || row.parentNode?.children || [];
  const isSimilar = (/** @type {Element} */ other) =>
    other.localName === row.localName &&
    (row.cells
      ? other.cells?.length === row.cells.length
      : row.matches(ROWS) || other.classList[0] === row.classList[0]);
  for (let index = 0; index < rows.length; index++) {
    const other = rows[end === "first" ? index : rows.length - 1 - index];
    if (isSimilar(other)) yield other;
  }
}

/**
 * Returns the elements in the position of `element` in some other rows of its list.
 * @param {Element} element
 * @param {Element} row
 */
function listCounterparts(element, row) {
  const otherRows = iterateSimilarRows(row, "first").filter((other) => other !== row && !getTablePart(other));
  return compact([...otherRows.take(8).map((other) => findCounterpart(element, row, other))]);
}

/**
 * Returns the one part of the URL of `link` by which it differs from the same link in another row, or "".
 * @param {Element} link
 * @param {Element} row
 */
export function findRecordKey(link, row) {
  const splitUrl = (/** @type {Element} */ { href }) => href?.split(/[/#]|[?&][^=]*=/) ?? [];
  const ownParts = splitUrl(link);
  const differences = listCounterparts(link, row)
    .map(splitUrl)
    .filter((parts) => parts.length === ownParts.length)
    .map((parts) => ownParts.filter((part, index) => part !== parts[index]));
  return differences.find((parts) => parts.length === 1)?.[0] ?? "";
}

/**
 * Whether `element` shows the title of the record in `row`: the rows around it each have another text in its position.
 * Two links can also be the actions for two states, unless their URLs differ in one part only.
 * @param {Element} element
 * @param {Element} row
 */
export function isRecordTitle(element, row) {
  const counterparts = listCounterparts(element, row);
  const isUnique = compact([element, ...counterparts].map(getRawLabel)).length > counterparts.length;
  return isUnique && (counterparts.length > 1 || !!findRecordKey(element, row));
}

/** @param {Element} row */
const hashRow = (row) => hashText(row.textContent);

/**
 * Returns the hashes of the rows at both ends of the list that hold nothing like `element`, such as "Load more".
 * @param {Element} element
 * @param {Element} row
 */
export function hashFillerRows(element, row) {
  if (!isControl(element)) return "";
  const getCategory = (/** @type {Element} */ control) =>
    control.href ? control.pathname?.split("/").slice(0, -1).join("/").replace(/\d/g, "") : getRawLabel(control);
  const isSelfLink = (/** @type {Element} */ control) => control.href && control.pathname === location.pathname;
  const isCounterpart = (/** @type {Element} */ other) =>
    getCategory(other) === getCategory(element) && (!isSelfLink(other) || getRawLabel(other) === getRawLabel(element));
  const fillerRows = /** @type {const} */ (["first", "last"]).flatMap((end) => {
    const rows = iterateSimilarRows(row, end).take(3).toArray();
    const recordIndex = rows.findIndex(
      (other) => other === row || [...other.getElementsByTagName(element.localName)].some(isCounterpart),
    );
    return rows.slice(0, Math.max(recordIndex, 0));
  });
  return compact(fillerRows.map(hashRow)).join(" ");
}

/**
 * Whether no record row that passes `isMatch` is nearer to `end` than the row of `element`.
 * @param {Element} element
 * @param {ListEnd} end
 * @param {string[]} fillerHashes
 * @param {(row: Element) => boolean} isMatch
 */
export function isAtListEnd(element, end, fillerHashes, isMatch) {
  const row = findOwnRow(element);
  if (!row) return true;
  const isRecord = (/** @type {Element} */ other) =>
    isVisible(other) &&
    getTablePart(other) === getTablePart(row) &&
    readRowTexts(other, 1).length &&
    !fillerHashes.includes(hashRow(other));
  return iterateSimilarRows(row, end).find((other) => other === row || (isRecord(other) && isMatch(other))) === row;
}

/** Returns the checked rows besides those that actions checked. A button for the selection would act on them too. */
export function listOtherCheckedRows() {
  const locateCheckbox = (/** @type {Element} */ checkbox) => {
    const row = findOwnRow(checkbox);
    if (!row || getTablePart(checkbox)) return null;
    const cell = /** @type {HTMLTableCellElement | null} */ (checkbox.closest("td, th"));
    return { checkbox, row, list: findTable(row) ?? row.parentNode, columnIndex: cell?.cellIndex };
  };
  const checkboxes = queryAll("[type=checkbox]:checked, [role=checkbox][aria-checked=true]");
  const toggled = compact(checkboxes.filter((checkbox) => toggledFields.has(checkbox)).map(locateCheckbox));
  if (!toggled.length) return [];
  const others = checkboxes
    .values()
    .map(locateCheckbox)
    .filter((position) => position !== null)
    .filter(({ row }) => !toggled.some((own) => own.row === row))
    .filter(({ list, columnIndex }) => toggled.some((own) => own.list === list && own.columnIndex === columnIndex))
    .take(20);
  return compact(others.map(({ checkbox, row }) => readRowTexts(row, 2).join(" | ") || getName(checkbox)).toArray());
}
