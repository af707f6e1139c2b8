// The row that an element belongs to: a table row, a list item or a repeated card.

import {
  findClosest,
  getChildren,
  getEventTarget,
  getParent,
  isElement,
  isText,
  isVisible,
  queryAll,
} from "../base/dom.js";
import { editedRows } from "../base/element_sets.js";
import { LEXICON } from "../base/lexicon.js";
import { collapseWhitespace, hasLetterOrDigit, takeFirst } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import { isNativeToggle } from "./field_values.js";
import { getRawLabel } from "./names.js";
import { CELLS, DIALOGS, FIELDS, ROWS, TABLES } from "./selectors.js";

/** @import { Cell } from "./row_matching.js" */

const MAX_ROW_TEXT_COUNT = 12;
const SEARCH_HIGHLIGHTS = "mark, span[class*=highlight i]";
const NOT_ROW_TEXT =
  "button, [role=button], select, textarea, ul, ol, table, [role=menu], [role=tooltip], script, style";

/**
 * Returns the row around `element` that has text besides that of `element`.
 * @param {Element} element
 */
export function findRow(element) {
  const label = getRawLabel(element);
  const isRepeatedIn = (/** @type {Element} */ card, /** @type {Element | null} */ sibling) =>
    sibling?.localName === card.localName &&
    sibling.classList[0] === card.classList[0] &&
    [...sibling.getElementsByTagName(element.localName)].some(
      (other) => getRawLabel(other) === label && other.type === element.type,
    );
  const mayBeInCard = !element.matches(FIELDS) || isNativeToggle(element);
  let ancestor = getParent(element);
  for (
    let level = 0;
    ancestor && ancestor !== document.body && level < 6 && !ancestor.matches(DIALOGS);
    ancestor = getParent(ancestor)
  ) {
    const isRow =
      ancestor.matches(ROWS) ||
      (mayBeInCard &&
        level < 5 &&
        (isRepeatedIn(ancestor, ancestor.nextElementSibling) ||
          isRepeatedIn(ancestor, ancestor.previousElementSibling)));
    if (isRow && readRowTexts(ancestor, 1, element).length) return ancestor;
    if (ancestor.childElementCount > 1) level++; // a single-child wrapper does not count
  }
  return null;
}

/**
 * Returns the row that `element` is, or is in.
 * @param {Element} element
 */
export const findOwnRow = (element) =>
  element.matches(ROWS) ? element : (findRow(element) ?? findClosest(element, ROWS) ?? findLinkCard(element));

/**
 * Returns the element at the position in `otherRow` that `element` has in `row`, if it is of the same kind.
 * @param {Element} element
 * @param {Element} row
 * @param {Element | null} otherRow
 * @returns {Element | undefined}
 */
export function findCounterpart(element, row, otherRow) {
  const parent = element.parentElement;
  const other =
    element === row
      ? otherRow
      : parent && findCounterpart(parent, row, otherRow)?.children[[...parent.children].indexOf(element)];
  return other?.localName === element.localName && other.classList[0] === element.classList[0] ? other : undefined;
}

/**
 * Returns the card around `link`, if an adjacent one has a link in the same position to another record of its kind.
 * @param {Element} link
 */
function findLinkCard(link) {
  const getKind = (/** @type {Element | undefined} */ other) => other?.href?.replace(/\d+|[^/]+\/?$/g, "");
  let card = link.href ? link.parentElement : null;
  for (let level = 0; card && level < 6; card = card.parentElement, level++) {
    for (const sibling of [card.previousElementSibling, card.nextElementSibling]) {
      const other = findCounterpart(link, card, sibling);
      if (other && other.href !== link.href && getKind(other) === getKind(link)) return card;
    }
  }
  return null;
}

/** @param {Element} row */
export const findTable = (row) => (row.matches("tr, [role=row]") ? findClosest(row, TABLES) : null);

/**
 * Returns the runs of text in `row`, without its buttons, popups and nested lists, and without `excluded`.
 * @param {Element} row
 * @param {number} [maxCount]
 * @param {Element | null} [excluded]
 */
export function readRowTexts(row, maxCount = MAX_ROW_TEXT_COUNT, excluded = null) {
  /** @type {string[]} */
  const texts = [];
  const appendElement = (/** @type {Element} */ element) => {
    let run = "";
    const flushRun = () => {
      if (hasLetterOrDigit(run)) texts.push(collapseWhitespace(run).slice(0, 120));
      run = "";
    };
    for (const child of getChildren(element)) {
      if (texts.length >= maxCount) return;
      if (isText(child)) run += child.data;
      if (!isElement(child)) continue;
      if (child !== excluded && !child.firstElementChild && child.matches(SEARCH_HIGHLIGHTS)) {
        run += child.textContent;
        continue;
      }
      flushRun();
      if (child !== excluded && !child.matches(NOT_ROW_TEXT) && isVisible(child)) appendElement(child);
    }
    flushRun();
  };
  appendElement(row);
  return texts.slice(0, maxCount);
}

/**
 * Returns the texts that identify the row of `element`.
 * @param {Element} row
 * @param {Element | null} element
 */
export const readContextTexts = (row, element) => readRowTexts(row, MAX_ROW_TEXT_COUNT, element);

/**
 * A grid may wrap the cells of a row, to pin some of its columns.
 * @param {Element} row
 */
export function listCells(row) {
  if (row.cells) return [...row.cells];
  const cells = queryAll(CELLS, row).filter((cell) => findClosest(getParent(cell), "tr, [role=row]") === row);
  return cells.length ? cells : [...row.children];
}

/**
 * Returns the texts of a table row by cell. A column is named by its heading, or else by its position.
 * @param {Element} row
 * @param {Element | null} excluded
 * @returns {(Cell & { element: Element })[]}
 */
export function readCells(row, excluded) {
  const table = findTable(row);
  /** @type {Element[]} */
  const topRows = table
    ? takeFirst(/** @type {HTMLTableElement} */ (table).rows ?? table.querySelectorAll("[role=row]"), 4)
    : [];
  if (!topRows.length) return [];
  const widestRow = topRows.reduce((widest, other) =>
    listCells(other).length > listCells(widest).length ? other : widest,
  );
  const headings = listCells(widestRow).filter(isVisible);
  const isHeader =
    widestRow.closest("thead") || headings.filter((cell) => cell.matches("th, [role=columnheader]")).length > 1;
  const cells = listCells(row).filter(isVisible);
  const getLeft = (/** @type {Element} */ cell) => cell.getBoundingClientRect().left;
  const findNumberedHeading = (/** @type {Element} */ { ariaColIndex }) =>
    ariaColIndex ? headings.findIndex((heading) => heading.ariaColIndex === ariaColIndex) : -1;
  const findHeadingIndex = (/** @type {Element} */ cell) =>
    headings.findLastIndex((heading) => getLeft(heading) < getLeft(cell) + 2);
  return cells.map((cell, cellIndex) => {
    let index = findNumberedHeading(cell);
    if (index < 0) index = cells.length === headings.length ? cellIndex : findHeadingIndex(cell); // some are spanned
    return {
      element: cell,
      column:
        (isHeader && widestRow !== row && index >= 0 && readInlineText(headings[index], 60)) || `column ${index + 1}`,
      texts: cell === excluded ? [] : readContextTexts(cell, excluded),
    };
  });
}

/**
 * Returns the column of each of `texts`, or [] if they do not line up with the cells.
 * @param {Element} row
 * @param {string[]} texts
 * @param {Element} element
 */
export function readColumnNames(row, texts, element) {
  const columns = readCells(row, element)
    .flatMap((cell) => cell.texts.map(() => cell.column))
    .slice(0, MAX_ROW_TEXT_COUNT);
  return columns.length === texts.length ? columns : [];
}

/**
 * Returns how many of the leading `texts` distinguish `row` from its siblings.
 * @param {Element} row
 * @param {string[]} texts
 * @param {Element} element
 */
export function computeKeyLength(row, texts, element) {
  let keyLength = 1;
  const firstWord = texts[0].split(" ")[0];
  for (const direction of /** @type {const} */ (["previousElementSibling", "nextElementSibling"])) {
    for (let sibling = row[direction], count = 0; sibling && count < 1000; sibling = sibling[direction], count++) {
      if (!sibling.textContent.includes(firstWord)) continue;
      const siblingTexts = readRowTexts(sibling).filter((text) => text !== getRawLabel(element));
      while (keyLength < texts.length && texts.slice(0, keyLength).every((text) => siblingTexts.includes(text)))
        keyLength++;
    }
  }
  return keyLength;
}

/**
 * Returns "head", "foot" or "note" for an element in such a table row, else "". A note spans the table.
 * @param {Element} element
 */
export function getTablePart(element) {
  const row = element.closest("tr, [role=row]");
  if (!row) return "";
  if (row.closest("thead") || !row.querySelector("td, [role=cell], [role=gridcell]")) return "head";
  if (row.closest("tfoot") || LEXICON.TOTAL_LABEL.test(readRowTexts(row, 1)[0] ?? "")) return "foot";
  return row.cells?.length === 1 && (row.closest("table")?.rows[0].cells.length ?? 0) > 1 ? "note" : "";
}

/** @param {Event} event */
export function recordRowEdit(event) {
  const row = event.isTrusted && findClosest(getEventTarget(event), ROWS);
  if (row) editedRows.add(row);
}
