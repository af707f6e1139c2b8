// Recognizes a calendar by its shape: the numbers from 1 to at least 28, in seven columns.

import { findClosest, getAttribute, getParent, hasArea, isVisible, isWithin, queryAll } from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { compact, hasLetterOrDigit } from "../base/text.js";
import { isClickable, isControl } from "../elements/roles.js";
import { readMarkupWords } from "./display.js";
import { isOptionDisabled } from "./options.js";
import { listTextRuns } from "./text_runs.js";

/** @typedef {{ element: Element, number: number, x: number, y: number }} NumberCell */

const DAY_TEXT = /^\s*(\d{1,2})[日일]?\s*$/;
const YEAR_AND_MONTH = /^\D*(\d{4}\D{1,3}\d\d?|\d\d?\D{1,3}\d{4})\D*$/;
const MAX_TEXT_NODE_COUNT = 3000;
const FOUR_PAGER_STEPS = [-12, -1, 1, 12];

/** @param {Element} root */
function listNumberCells(root) {
  /** @type {NumberCell[]} */
  const cells = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let count = 0; count < MAX_TEXT_NODE_COUNT && walker.nextNode(); count++) {
    const digits = walker.currentNode.nodeValue?.match(DAY_TEXT)?.[1];
    const element = digits && getParent(walker.currentNode);
    if (!element || !isVisible(element) || !hasArea(element)) continue;
    const { left, top, width, height } = element.getBoundingClientRect();
    cells.push({ element, number: Number(digits), x: Math.round(left + width / 2), y: top + height / 2 });
  }
  return cells;
}

/**
 * A row of eight numbers starts with the number of the week.
 * @param {NumberCell[]} cells
 */
function removeWeekNumbers(cells) {
  const isRowOfEight = (/** @type {number} */ index) =>
    cells[index + 7] && cells.slice(index, index + 8).every(({ y }) => Math.abs(y - cells[index].y) < 4);
  const isWeekColumn = (/** @type {NumberCell} */ cell, /** @type {number} */ index) =>
    isRowOfEight(index) && cells[index + 8]?.x === cell.x && cells[index + 8].number === cell.number + 1;
  const weekColumns = new Set(cells.filter(isWeekColumn).map(({ x }) => x));
  return cells.filter(({ x }) => !weekColumns.has(x));
}

/**
 * Returns the days of each month that `root` shows, without the days of the adjacent months that fill its rows.
 * @param {Element} root
 * @returns {Element[][]}
 */
export function listMonths(root) {
  /** @type {NumberCell[][]} */
  const sequences = [];
  for (const cell of removeWeekNumbers(listNumberCells(root))) {
    const sequence = sequences.at(-1);
    if (sequence && cell.number === sequence[sequence.length - 1].number + 1) sequence.push(cell);
    else sequences.push([cell]);
  }
  const isMonth = (/** @type {NumberCell[]} */ days) =>
    days[0].number === 1 &&
    days.length >= 28 &&
    days.length <= 31 &&
    Math.abs(days[10].x - days[17].x) < 4 &&
    Math.abs(days[10].x - days[11].x) > 8;
  return sequences.filter(isMonth).map((days) => days.map(({ element }) => element));
}

/**
 * Returns the text that shows `day`, and its ancestors that show nothing else.
 * @param {Element} day
 */
export function listDayElements(day) {
  const elements = [day];
  for (let parent = getParent(day); parent && elements.length < 5; parent = getParent(parent)) {
    if (parent.matches("tr, [role=row]") || parent.clientWidth > 3 * Math.max(day.clientWidth, 40)) break;
    elements.push(parent);
  }
  return elements;
}

/** @param {Element} day */
export const isDayDisabled = (day) => listDayElements(day).some(isOptionDisabled);

/** @param {Element} day */
export const isDaySelected = (day) =>
  listDayElements(day).some(
    (part) =>
      [part.ariaSelected, part.ariaPressed, part.ariaChecked].includes("true") ||
      part.hasAttribute("data-selected") ||
      LEXICON.SELECTED_CLASS.test(getAttribute(part, "class")),
  );

/**
 * Returns the nearest text around `days` that has a year, with the values of the fields in it.
 * @param {Element[]} days
 */
function findHeader(days) {
  const isGridPart = (/** @type {Element} */ part) =>
    (DAY_TEXT.test(part.textContent) && !YEAR_AND_MONTH.test(getParent(part)?.textContent ?? "")) ||
    part.matches("[role=columnheader], th:nth-child(n+4)");
  let container = findClosest(days[0], (ancestor) => isWithin(days[27], ancestor));
  for (let level = 0; container && level < 8; container = getParent(container), level++) {
    const fields = queryAll("select, input", container).filter((field) => isVisible(field) && field.type !== "hidden");
    const texts = [
      ...listTextRuns(container, isGridPart).map(({ text }) => text),
      ...fields
        .map((field) => field.selectedOptions?.[0]?.label ?? (/^\d{4}$/.test(field.value ?? "") ? field.value : ""))
        .filter((text) => !DAY_TEXT.test(text ?? "")),
    ];
    const text = texts.filter(Boolean).join(" ");
    if (/\b\d{4}(?!\d)/.test(text)) return { container, text: text.slice(0, 300) };
  }
  return null;
}

/**
 * Returns the labels of the month's 15th day, which may give its whole date, and the header above the month.
 * @param {Element[]} days
 */
export function describeMonth(days) {
  const attributes = ["aria-label", "title", "datetime", "data-date", "data-day", "data-value"];
  const labels = listDayElements(days[14]).flatMap((part) => attributes.map((name) => getAttribute(part, name)));
  return { day_labels: compact(labels), header: findHeader(days)?.text ?? "" };
}

/**
 * Returns the controls that may turn the calendar's pages, each with the number of months that it probably moves by.
 * @param {Element} root
 * @param {Element[][]} months
 * @returns {{ element: Element, step: number }[]}
 */
export function listPagers(root, months) {
  const days = months.flat();
  const gridTop = days[0].getBoundingClientRect().top;
  const isCandidate = (/** @type {Element} */ part) =>
    (isControl(part) || isClickable(part)) &&
    !part.matches("input, select") &&
    hasArea(part) &&
    isVisible(part) &&
    !isOptionDisabled(part) &&
    part.getBoundingClientRect().height < 70 &&
    part.textContent.length < 30 &&
    !DAY_TEXT.test(part.textContent) &&
    !days.some((day) => isWithin(day, part));
  const candidates = queryAll("*", root).filter(isCandidate);
  const isToolbar = (/** @type {Element} */ part) =>
    !isControl(part) && [...part.children].filter((child) => candidates.includes(child)).length > 1;
  const parts = candidates.filter((part) => !isToolbar(part));
  const controls = parts.filter(
    (part) => !parts.some((other) => other !== part && isWithin(other, part) && isControl(other)),
  );
  const outermost = controls.filter((part) => !controls.some((other) => other !== part && isWithin(part, other)));
  const namedPagers = outermost.flatMap((element) => {
    const words = [element, ...element.querySelectorAll("*")].map(readMarkupWords).join(" ") + element.textContent;
    const direction = Number(LEXICON.NEXT_CONTROL.test(words)) - Number(LEXICON.PREVIOUS_CONTROL.test(words));
    return direction ? [{ element, step: direction * (LEXICON.YEAR_CONTROL.test(words) ? 12 : 1) }] : [];
  });
  if (namedPagers.map(({ step }) => step).join() === "-1,-1,1,1")
    return namedPagers.map(({ element }, index) => ({ element, step: FOUR_PAGER_STEPS[index] }));
  if (namedPagers.length) return namedPagers;
  const icons = outermost.filter(
    (part) => !hasLetterOrDigit(part.textContent) && part.getBoundingClientRect().bottom <= gridTop,
  );
  const steps = icons.length === 4 ? FOUR_PAGER_STEPS : [-1, 1];
  return icons.slice(-steps.length).map((element, index) => ({ element, step: steps[index] }));
}
