// The sort order, the first and last rows, and the pager of a list.

import { findClosest, getAttribute, isVisible, queryAll, UNRENDERED_TAGS } from "../base/dom.js";
import { collapseWhitespace, compact, takeFirst } from "../base/text.js";
import { readVisibleText } from "../base/visible_text.js";
import { iterateSimilarRows } from "../elements/lists.js";
import { getButtonCaption } from "../elements/names.js";
import { isClickable, isDisabled } from "../elements/roles.js";
import { findOwnRow, getTablePart, readRowTexts } from "../elements/rows.js";
import { BUTTONS, TABLES } from "../elements/selectors.js";

/** @import { ListData } from "../../protocol.js" */
/** @import { ListEnd } from "../elements/lists.js" */

/** @param {Element} cell */
function readSortMark(cell) {
  const classes = [cell, ...cell.querySelectorAll("*")].map((part) => getAttribute(part, "class")).join(" ");
  const mark = `${cell.ariaSort ?? ""} ${classes} ${cell.textContent}`.match(
    /(?<![a-z])(asc|desc)(?=ending|(?![a-z]))|[▲▼△▽↑↓▴▾]/,
  );
  return mark && `${collapseWhitespace(cell.textContent).replace(/[^\p{L} ]/gu, "")} ${mark[0]}`;
}

/**
 * Returns the elements around `list` that may hold its pager. The search stops at another table.
 * @param {Element | null} list
 */
function listPagerAreas(list) {
  /** @type {Element[]} */
  const areas = list instanceof HTMLTableElement && list.tFoot ? [list.tFoot] : [];
  for (let part = list, level = 0; level < 4 && part?.parentElement; part = part.parentElement, level++) {
    const siblings = takeFirst(part.parentElement.children, 40).filter((other) => other !== part);
    if (siblings.some((other) => other.matches(TABLES) || other.querySelector(TABLES))) break;
    areas.push(...siblings.filter((other) => !UNRENDERED_TAGS.has(other.localName)));
  }
  return areas;
}

/** @param {Element[]} areas */
const listPagerControls = (areas) =>
  areas
    .flatMap((area) => [area, ...queryAll(`a, ${BUTTONS}`, area).slice(-30)])
    .filter((control) => control.matches(`a, ${BUTTONS}`))
    .slice(0, 80)
    .filter((control) => isVisible(control) && !isDisabled(control) && !findClosest(control, "[class*=disabled i]"))
    .filter((control) => control.localName !== "a" || control.href || isClickable(control));

/**
 * Returns the state of the list that holds `element`, or that `element` holds.
 * @param {Element} element
 * @returns {ListData | null}
 */
export function readListState(element) {
  const table = findClosest(element, TABLES) ?? element.querySelector(TABLES);
  const isList = element.matches("ul, ol, [role=list]");
  const row = isList ? element.firstElementChild : (findOwnRow(element) ?? table?.querySelector("tr:has(td)"));
  if (!row) return null;
  const takeRows = (/** @type {ListEnd} */ end) =>
    iterateSimilarRows(row, end)
      .filter((other) => !getTablePart(other))
      .take(15)
      .toArray();
  const sampledRows = [...new Set([...takeRows("first"), ...takeRows("last").reverse()])];
  const pagerAreas = listPagerAreas(table ?? row.parentElement);
  return {
    sort: compact([...(table?.querySelectorAll("th, [role=columnheader]") ?? [])].slice(0, 60).map(readSortMark)),
    rows: sampledRows.map((other) => readRowTexts(other, 8)),
    controls: listPagerControls(pagerAreas).map((control) => ({
      label: getButtonCaption(control),
      rel: getAttribute(control, "rel"),
    })),
    text: pagerAreas
      .map((area) => readVisibleText(area, 300))
      .join("\n")
      .slice(0, 3000),
  };
}
