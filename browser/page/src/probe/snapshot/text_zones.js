// The page's visible text as lines, each with its zone: the element's scope, the main region or the site's banner.

import {
  findClosest,
  getParent,
  getRenderedChildren,
  isElement,
  isInline,
  isText,
  isVisible,
  isWithin,
  OPAQUE_TAGS,
  queryAll,
  UNRENDERED_TAGS,
} from "../base/dom.js";
import { injectedElements } from "../base/element_sets.js";
import { collapseWhitespace, hasLetterOrDigit } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import { readValue } from "../elements/field_values.js";
import { getName, getSectionName } from "../elements/names.js";
import { getTablePart } from "../elements/rows.js";
import { BUTTONS, DIALOGS, FIELDS, MAIN_REGIONS, NOTICES, ROWS } from "../elements/selectors.js";
import { listUncomparedFrames } from "../widgets/values.js";

/** @import { TextLine } from "../../protocol.js" */

/** @typedef {TextLine["zone"]} Zone */

const BANNERS = "header, nav, aside, [role=banner], [role=navigation], [role=complementary]";
const NOT_CONTEXT_TEXT =
  "label, legend, footer, [role=contentinfo], [role=listbox], [role=menu], [role=tooltip], [role=log], [contenteditable]";
const MAX_LINE_COUNT = 500;
const MAX_ELEMENT_COUNT = 8000;
const MAX_LIST_ITEM_COUNT = 100;

/**
 * Whether `element` is one of a list's items: a row, or one of several siblings with the same structure.
 * @param {Element} element
 */
function isListItem(element) {
  if (element.matches(ROWS)) return true;
  const parent = element.parentElement;
  if (!parent || parent.matches("tr, [role=row]") || parent.childElementCount < 2 || element.querySelector(FIELDS))
    return false;
  const isSimilar = (/** @type {Element | null} */ other) =>
    other?.localName === element.localName && other.classList[0] === element.classList[0];
  if (element.classList[0]) return isSimilar(element.previousElementSibling) || isSimilar(element.nextElementSibling);
  const isLayout = parent.matches(`body, form, ${MAIN_REGIONS}, ${DIALOGS}, ${BANNERS}`);
  return !isLayout && Array.prototype.every.call(parent.children, isSimilar);
}

/**
 * Whether `element` is navigation with no role: a narrow column at the viewport's edge, most of whose text is links.
 * @param {Element} element
 */
function isSidebar(element) {
  const { left, right, width, height } = element.getBoundingClientRect();
  if (width > innerWidth / 3 || height < 0.7 * innerHeight || (left > 1 && right < innerWidth - 20)) return false;
  const countLetters = (/** @type {Element} */ part) => part.textContent.replace(/\s/g, "").length;
  return 2 * Math.sumPrecise(queryAll("a[href]", element).map(countLetters)) > countLetters(element);
}

/**
 * Returns `element` if it is a visible dropdown, or the one in it if it is a label, whose text is not visited.
 * @param {Element} element
 */
function findOwnDropdown(element) {
  const dropdown = element.localName === "label" ? element.querySelector("select") : element;
  return dropdown?.localName === "select" && isVisible(dropdown) ? dropdown : null;
}

/**
 * Returns the smallest titled section that holds `target`. A dialog or a row has no surroundings that describe it.
 * @param {Element | null} target
 * @param {Element | null} scope
 * @param {Element | null} row
 */
function findEnclosingSection(target, scope, row) {
  if (!target || row || scope?.matches(DIALOGS)) return null;
  const isSection = (/** @type {Element} */ element) =>
    element.matches(`body, ${MAIN_REGIONS}`) ||
    queryAll("h1, h2", element).some((heading) => !scope?.contains(heading));
  return findClosest(getParent(scope ?? target), isSection);
}

/**
 * A list that holds one of `actedElements` is one to select from, so its items are left out.
 * @param {Element | null} target
 * @param {Element | null} scope
 * @param {Element | null} row
 * @param {Element[]} actedElements
 */
export function readTextLines(target, scope, row, actedElements) {
  /** @type {TextLine[]} */
  const lines = [];
  const mainHeading = queryAll("h1").find(isVisible) ?? queryAll("h2").find(isVisible);
  const hasMain = !!document.querySelector(MAIN_REGIONS);
  const section = findEnclosingSection(target, scope, row);
  /** @type {Map<Node, number>} */
  const itemCounts = new Map();
  /** @type {Set<Node>} */
  const finishedLists = new Set();
  const widgetFrames = listUncomparedFrames(target);
  let pendingText = "";
  let remainingElementCount = MAX_ELEMENT_COUNT;
  let precedesTarget = false;
  let hasVisitedScope = false;

  /**
   * @param {string} text
   * @param {Zone} zone
   * @param {{ listName?: string, isNotice?: boolean }} [options]
   */
  function addLine(text, zone, { listName = "", isNotice = false } = {}) {
    if (hasLetterOrDigit(text))
      lines.push({
        text: text.slice(0, 300),
        zone,
        list_name: listName,
        notice: isNotice,
        precedes_target: precedesTarget,
      });
  }

  /**
   * @param {Zone} zone
   * @param {boolean} isNotice
   */
  function flushText(zone, isNotice) {
    addLine(collapseWhitespace(pendingText), zone, { isNotice });
    pendingText = "";
  }

  /**
   * @param {Element} element
   * @param {Zone} parentZone
   * @returns {Zone}
   */
  function getZone(element, parentZone) {
    if (element === scope || element === row || parentZone === "scope") return "scope";
    if (element.matches(MAIN_REGIONS)) return "main";
    if (parentZone === "banner") return "banner";
    const isBesideTarget = !hasMain && !!element.parentElement?.contains(target);
    if ((element.matches(BANNERS) || (isBesideTarget && isSidebar(element))) && !isWithin(target, element))
      return "banner";
    const precedesHeading =
      !hasMain && mainHeading?.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_PRECEDING;
    return precedesHeading && !isWithin(target, element) ? "banner" : parentZone;
  }

  /**
   * @param {Element} item
   * @param {Zone} zone
   */
  function visitItem(item, zone) {
    const list = /** @type {Node} */ (item.parentNode);
    const itemCount = itemCounts.get(list) ?? 0;
    itemCounts.set(list, itemCount + 1);
    if (getTablePart(item) === "head") return;
    const isSelection = actedElements.some((element) => isWithin(element, list)) || row?.parentNode === list;
    if (itemCount >= MAX_LIST_ITEM_COUNT) finishedLists.add(list);
    if (isSelection && getTablePart(item) !== "foot") return;
    const isExcluded = (/** @type {Element} */ element) =>
      element.matches(NOT_CONTEXT_TEXT) ||
      widgetFrames.includes(element) ||
      (zone !== "banner" && element.matches(BUTTONS));
    const listName = `${getSectionName(isElement(list) ? list : item)}/${item.localName}`.replace(/\d/g, "");
    const text = readInlineText(item, 300, isExcluded);
    const link = zone === "banner" && !item.querySelector(BUTTONS) && item.querySelector("a[href]");
    const isMenuItem = link && readInlineText(link, 300) === text;
    addLine(text, zone, { listName: isMenuItem ? `${listName}/menu` : listName });
  }

  /**
   * @param {Element} element
   * @param {Zone} zone
   */
  function isSkipped(element, zone) {
    if (UNRENDERED_TAGS.has(element.localName) || OPAQUE_TAGS.has(element.localName) || injectedElements.has(element))
      return true;
    if (widgetFrames.includes(element)) return true;
    if (zone !== "scope" && element.matches("footer, [role=contentinfo]") && !isWithin(target, element)) return true;
    const isCaption = element.matches(NOT_CONTEXT_TEXT) && !element.matches("footer");
    if (element !== row && (isCaption || (zone !== "banner" && element.matches(BUTTONS)))) return true;
    return element === scope && hasVisitedScope;
  }

  /**
   * @param {Element} element
   * @param {Zone} parentZone
   * @param {boolean} isParentNotice
   */
  function visitElement(element, parentZone, isParentNotice) {
    if (remainingElementCount-- < 0 || lines.length >= MAX_LINE_COUNT) return;
    if (element === section) precedesTarget = true;
    if (element === (scope ?? target) && precedesTarget) {
      flushText(parentZone, isParentNotice);
      precedesTarget = false;
    }
    const zone = getZone(element, parentZone);
    // A dropdown outside the form can choose the tenant. Without a form, it is among the fields.
    const dropdown = scope && zone !== "scope" && findOwnDropdown(element);
    if (dropdown) addLine(`${getName(dropdown)}: ${readValue(dropdown)}`, zone);
    if (isSkipped(element, zone)) return;
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    const isNotice = isParentNotice || element.matches(NOTICES);
    const isBlock = !isInline(style.display) || zone !== parentZone || element.localName === "br";
    if (isBlock) flushText(parentZone, isParentNotice);
    const isItem = isBlock && element !== row && !isWithin(target, element) && isListItem(element);
    if (
      isItem &&
      element.textContent.length < 600 &&
      !element.querySelector(element.matches(ROWS) ? "h1, table" : "h1, table, form")
    ) {
      visitItem(element, zone);
      return;
    }
    for (const child of getRenderedChildren(element, style)) {
      if (finishedLists.has(element)) break;
      if (isElement(child)) visitElement(child, zone, isNotice);
      else if (isText(child) && style.visibility === "visible") pendingText += child.data;
    }
    if (isBlock) flushText(zone, isNotice);
    else if (style.display !== "inline") pendingText += " ";
  }

  if (scope) visitElement(scope, "scope", false); // first, so that a long page cannot use up its limits
  hasVisitedScope = true;
  if (document.body) visitElement(document.body, hasMain ? "banner" : "main", false);
  return lines;
}
