// The columns and records of a table or grid.

import { findClosest, getAttribute, getParent, isVisible, queryAll } from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { collapseWhitespace, normalizeColumnHeading } from "../base/text.js";
import { sleep, waitForFrame } from "../base/timing.js";
import { readInlineText } from "../base/visible_text.js";
import { listCells } from "../elements/rows.js";
import { CELLS, TABLES } from "../elements/selectors.js";

/**
 * @typedef {object} ListRecord
 * @property {Element[]} elements A grid with pinned columns has several elements for one row.
 * @property {() => (Element | undefined)[]} [getCells] By column index.
 */

const ARIA_TABLES = "[role=table], [role=grid], [role=treegrid]";
const SORT_MARKS = /[▲▼△▽↑↓▴▾⇅↕⬆⬇]/g;

/**
 * Returns the table around `element`. A grid may wrap one plain table for its header and one for its body.
 * @param {Element | null} element
 */
export function findOwnTable(element) {
  const table = findClosest(element, TABLES);
  const wrapper = table && findClosest(getParent(table), `${ARIA_TABLES}, ${CELLS}`);
  return wrapper?.matches(ARIA_TABLES) ? wrapper : table;
}

/** @param {Element} table */
const listRows = (table) =>
  table instanceof HTMLTableElement
    ? [...table.rows]
    : queryAll("tr, [role=row]", table).filter((row) => findOwnTable(row) === table);

/** @param {Element} row */
function isHeaderRow(row) {
  if (row.parentElement?.localName === "thead") return true;
  const cells = listCells(row);
  const isHeading = (/** @type {Element} */ cell) => cell.matches("th:not([scope=row]), [role=columnheader]");
  if (!cells.some(isHeading) || !cells.every((cell) => isHeading(cell) || !cell.textContent.trim())) return false;
  // Below a header, a record may have nothing but a title in a `th`.
  const header = row instanceof HTMLTableRowElement && row.closest("table")?.tHead?.rows[0];
  if (!header || header.textContent === row.textContent) return true;
  return header.cells.length > 1 && !row.querySelector("a[href], input");
}

/**
 * @param {Element} cell
 * @param {"col" | "row"} axis
 */
const getSpan = (cell, axis) =>
  Math.min(Number(cell.getAttribute(`${axis}span`) ?? cell.getAttribute(`aria-${axis}span`)) || 1, 1000);

/**
 * Returns the cells of each row by column index. A cell fills every row that it spans, and its first column.
 * @param {Element[][]} rows The elements of each row.
 * @param {{ fillsColumns?: boolean }} [options]
 */
function layOutRows(rows, { fillsColumns = false } = {}) {
  /** @type {(Element | undefined)[][]} */
  const grid = rows.map(() => []);
  for (const [rowIndex, elements] of rows.entries()) {
    let column = 0;
    for (const cell of elements.flatMap(listCells)) {
      while (column in grid[rowIndex]) column++;
      if (cell.ariaColIndex) column = Math.min(Math.max(Number(cell.ariaColIndex) - 1 || 0, 0), 5000);
      for (const cells of grid.slice(rowIndex, rowIndex + getSpan(cell, "row"))) {
        for (let offset = 0; offset < getSpan(cell, "col"); offset++)
          cells[column + offset] = offset && !fillsColumns ? undefined : cell;
      }
    }
  }
  return grid;
}

/**
 * Groups the elements that have the same row index.
 * @param {Element[]} rows
 */
function groupRows(rows) {
  const groups = [...Map.groupBy(rows, (row) => row.ariaRowIndex ?? row).values()];
  const isSplit = (/** @type {Element[]} */ group) => new Set(group.map(getParent)).size === group.length;
  return groups.every(isSplit) ? groups : rows.map((row) => [row]);
}

/** @param {Element} table */
function splitRows(table) {
  const rows = listRows(table);
  const headerRows = table instanceof HTMLTableElement ? [] : rows.filter(isHeaderRow);
  if (table instanceof HTMLTableElement) {
    for (const row of rows) {
      const isInBody = row.parentElement?.localName !== "thead";
      if (!isHeaderRow(row) || (isInBody && headerRows.length && row.cells?.length === 1)) break;
      headerRows.push(row);
    }
  }
  return { headerRows, bodyRows: rows.filter((row) => !headerRows.includes(row)) };
}

/**
 * Returns the other half of a table whose header and body are separate tables.
 * @param {Element} table
 * @param {1 | -1} direction 1 finds the body of a header, and -1 the header of a body.
 */
function findCounterpart(table, direction) {
  for (let area = getParent(table), level = 0; area && level < 4; area = getParent(area), level++) {
    const tables = queryAll(TABLES, area).filter((other) => !findOwnTable(getParent(other)));
    if (tables.length < 2) continue;
    const other = tables[tables.indexOf(table) + direction];
    const parts = other && splitRows(other);
    return parts && !(direction > 0 ? parts.headerRows : parts.bodyRows).length ? other : null;
  }
  return null;
}

/**
 * Returns the table that holds the records of `table`.
 * @param {Element} table
 */
export const findBodyTable = (table) => (!splitRows(table).bodyRows.length && findCounterpart(table, 1)) || table;

/** @param {Element | undefined} cell */
const readHeading = (cell) =>
  cell ? collapseWhitespace(readInlineText(cell, 200).replace(SORT_MARKS, "")).replace(/^\| | \|$/g, "") : "";

/** @param {string} heading */
export const getColumnKey = (heading) => normalizeColumnHeading(heading).toLowerCase() || heading;

/**
 * Returns a distinct name for each column, or undefined for one that is hidden or not rendered.
 * @param {Element[]} headerRows
 * @param {number} columnCount
 */
function nameColumns(headerRows, columnCount) {
  const grid = layOutRows(groupRows(headerRows), { fillsColumns: true });
  // The last heading may span more columns than the table has.
  const usedCount = Math.max(columnCount, ...grid.map((cells) => cells.indexOf(cells.at(-1)) + 1));
  const count = grid.length ? Math.min(usedCount, Math.max(...grid.map((cells) => cells.length))) : columnCount;
  const stacks = Array.from({ length: count }, (_, index) => {
    const cells = [...new Set(grid.map((row) => row[index]))].filter((cell) => !!cell && isVisible(cell));
    return grid.length && !cells.length ? undefined : cells.map(readHeading).filter(Boolean);
  });
  const names = stacks.map((texts, index) => {
    const isShared = stacks.some((other) => other !== texts && other?.at(-1) === texts?.at(-1));
    return texts && ((isShared ? texts.join(" ") : texts.at(-1)) || `column ${index + 1}`);
  });
  return names.map((name, index) => {
    const repeatCount = names.slice(0, index).filter((other) => other === name).length;
    return name && repeatCount ? `${name} ${repeatCount + 1}` : name;
  });
}

/**
 * Whether the row is a total, a repeated header, or a note or group title that spans the table.
 * @param {Element} row
 * @param {number} columnCount
 * @param {boolean} isLast
 */
function isFillerRow(row, columnCount, isLast) {
  if (row.parentElement?.localName === "tfoot" || isHeaderRow(row)) return true;
  const cells = listCells(row);
  if (!cells.length) return true;
  const isSpanning = getSpan(cells[0], "col") > 1;
  if (cells.length === 1 && columnCount > 1) return isSpanning || !cells[0].ariaColIndex;
  const firstText = (isLast || isSpanning) && cells.map((cell) => cell.textContent.trim()).find(Boolean);
  return !!firstText && LEXICON.TOTAL_LABEL.test(firstText);
}

/**
 * @param {Element} table
 * @returns {{ headings: (string | undefined)[], headerRowCount: number, listRecords: () => ListRecord[] }}
 */
export function readTable(table) {
  const { headerRows, bodyRows } = splitRows(table);
  const headerTable = !headerRows.length && findCounterpart(table, -1);
  if (headerTable) headerRows.push(...splitRows(headerTable).headerRows);
  const columnCount = Math.max(
    0,
    ...bodyRows.slice(0, 20).map((row) => layOutRows([[row]])[0].findLastIndex(Boolean) + 1),
  );
  const headings = nameColumns(headerRows, columnCount);
  const listRecords = () => {
    const groups = groupRows(bodyRows);
    const grid = table.querySelector("td[rowspan], tbody th[rowspan], [aria-rowspan]") ? layOutRows(groups) : null;
    /** @type {(elements: Element[], index: number) => boolean} */
    const isRecord = (elements, index) =>
      (!!grid && grid[index].filter(Boolean).length > listCells(elements[0]).length) ||
      elements.length > 1 ||
      !isFillerRow(elements[0], headings.length, index === groups.length - 1);
    return groups.flatMap((elements, index) =>
      isRecord(elements, index) ? [{ elements, getCells: () => grid?.[index] ?? layOutRows([elements])[0] }] : [],
    );
  };
  return { headings, headerRowCount: groupRows(headerRows).length, listRecords };
}

/**
 * Calls `visit` once for each horizontal position that renders further columns of a grid, starting at the left.
 * @param {Element} table
 * @param {() => void} visit
 */
export async function sweepColumns(table, visit) {
  const isPartial = Number(getAttribute(table, "aria-colcount")) > readTable(table).headings.filter(Boolean).length;
  const isWide = (/** @type {Element} */ element) =>
    element.scrollWidth > element.clientWidth + 8 && /auto|scroll/.test(getComputedStyle(element).overflowX);
  const scroller = isPartial && (queryAll("div", table).find(isWide) ?? findClosest(table, isWide));
  if (!scroller) return visit();
  const initialOffset = scroller.scrollLeft;
  const scrollTo = async (/** @type {number} */ offset) => {
    scroller.scrollTo({ left: offset, behavior: "instant" });
    await waitForFrame();
    await waitForFrame();
    await sleep(20);
  };
  const stride = Math.max(0.8 * scroller.clientWidth, 50);
  for (let offset = 0; offset < scroller.scrollWidth - scroller.clientWidth + stride; offset += stride) {
    await scrollTo(offset);
    visit();
  }
  await scrollTo(initialOffset);
}
