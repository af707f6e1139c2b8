// The text that `read` returns, in which each row of a table or grid is one line that keeps its empty cells.

import { isVisible, queryAll } from "../base/dom.js";
import { readInlineText, readVisibleText } from "../base/visible_text.js";
import { acceptsText, getFieldKind, isSecretKind, readValue } from "../elements/field_values.js";
import { listCells } from "../elements/rows.js";
import { CELLS, FIELDS, TABLES } from "../elements/selectors.js";

/** A noncharacter, which stands for a table while the text around it is normalized. */
const TABLE_MARK = "\ufdd0";
const TABLE_LINE = /^\ufdd0(\d+)$/gm;
const TABLE_ROWS = "tr, [role=row]";

/**
 * @param {Element} cell
 * @param {number} maxLength
 */
function readCell(cell, maxLength) {
  const text = readInlineText(cell, maxLength);
  const field = !text && cell.querySelector(FIELDS);
  const showsValue =
    field && isVisible(field) && (acceptsText(field) || field.options) && !isSecretKind(getFieldKind(field));
  return showsValue ? (readValue(field) ?? "") : text;
}

/**
 * A grid may split a row over several elements to pin columns, and may order its elements freely.
 * @param {Element[]} parts The elements of one row.
 * @param {number} maxLength
 */
function readRow(parts, maxLength) {
  const cells = parts.flatMap(listCells).filter(isVisible);
  const texts = cells
    .toSorted((left, right) => Number(left.ariaColIndex) - Number(right.ariaColIndex))
    .flatMap((cell) => [
      readCell(cell, maxLength),
      ...Array(Math.max(0, Math.min(cell.colSpan ?? 1, 50) - 1)).fill(""),
    ]);
  return texts.some(Boolean) ? texts.join(" | ").trim() : "";
}

/**
 * Returns the lines of a table or of one row. Null for any other element, and for a table that only lays out a page.
 * @param {Element} element
 * @param {number} maxLength
 */
function readTable(element, maxLength) {
  if (!element.matches(`${TABLES}, ${TABLE_ROWS}`)) return null;
  const isLayout = element.querySelector(`:is(${CELLS}) :is(${TABLE_ROWS}, h1, h2, form)`);
  if (isLayout || !element.querySelector(CELLS)) return null;
  const rows = element.matches(TABLE_ROWS) ? [element] : queryAll(TABLE_ROWS, element).filter(isVisible);
  const hasIndexes = rows.every((row) => row.ariaRowIndex);
  const groups = Map.groupBy(rows, (row, index) => (hasIndexes ? Number(row.ariaRowIndex) : index));
  const isRow = (/** @type {Element} */ part) => part.matches(TABLE_ROWS);
  const lines = rows[0] === element ? [] : [readVisibleText(element, maxLength, isRow)];
  let length = 0;
  for (const [, parts] of [...groups].toSorted(([left], [right]) => left - right)) {
    if (length > maxLength) break;
    length += lines[lines.push(readRow(parts, maxLength)) - 1].length;
  }
  return lines.filter(Boolean).join("\n");
}

/**
 * @param {Element} root
 * @param {number} maxLength
 */
export function readTextWithTables(root, maxLength) {
  /** @type {string[]} */
  const tables = [];
  let remainingLength = maxLength;
  const text =
    readTable(root, maxLength) ??
    readVisibleText(root, maxLength, (element) => {
      const table = readTable(element, remainingLength);
      if (table === null) return false;
      remainingLength -= table.length;
      return `\n${TABLE_MARK}${tables.push(table) - 1}\n`;
    }).replace(TABLE_LINE, (_, index) => tables[index]);
  return text.slice(0, maxLength);
}
