// Whether the texts of a row match a query. This module is pure.

import { normalizeColumnHeading } from "../base/text.js";

/** @typedef {{ column: string, texts: string[] }} Cell */

/**
 * Every pattern must match one of `texts`. With `columns`, which has a pattern for each one's column heading, it must
 * match in that column if the table still has it. Without, the patterns must match in order.
 * @param {string[]} texts
 * @param {RegExp[]} patterns
 * @param {string[]} columns
 * @param {() => Cell[]} getCells
 */
export function matchesRowTexts(texts, patterns, columns, getCells) {
  const matchesAny = (/** @type {RegExp} */ pattern, /** @type {string[]} */ candidates) =>
    candidates.some((text) => pattern.test(text));
  const textIndexes = patterns.map((pattern) => texts.findIndex((text) => pattern.test(text)));
  if (textIndexes.includes(-1)) return false;
  if (!columns.length)
    return patterns.every((pattern, index) => !index || matchesAny(pattern, texts.slice(textIndexes[index - 1])));
  const cells = getCells();
  return patterns.every((pattern, index) => {
    const columnPattern = new RegExp(`^${columns[index]}$`);
    const columnCells = cells.filter(({ column }) => columnPattern.test(normalizeColumnHeading(column)));
    return !columnCells.length || columnCells.some((cell) => matchesAny(pattern, cell.texts));
  });
}
