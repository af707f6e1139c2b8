// The parts of a page that get a line in a snapshot, in reading order. The walk is lazy and computes no names.

import {
  getRenderedChildren,
  getShadowRoot,
  hasArea,
  isClippedAway,
  isElement,
  isInline,
  isScrollable,
  isText,
  isWithin,
  isZeroSizeClip,
  OPAQUE_TAGS,
  queryAll,
  UNRENDERED_TAGS,
} from "../base/dom.js";
import { updateHoverCursors } from "../base/hover_cursor.js";
import { collapseWhitespace } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import {
  getSemanticRole,
  hasControls,
  isAboveDocument,
  isClickable,
  isControl,
  isEditor,
  isShown,
  listOpenDialogs,
} from "../elements/roles.js";
import { CONTAINER_ROLES, CONTROL_ROLES, CONTROLS, FIELDS, LISTS, TABLES } from "../elements/selectors.js";
import { isDayDisabled, listMonths } from "../widgets/calendar.js";

/**
 * @typedef {object} Item
 * @property {Element} element
 * @property {string} role
 * @property {Item | null} parent
 * @property {boolean} [isContainer]
 * @property {boolean} [isDetail] Whether only a snapshot of a part of the page shows it.
 * @property {string} [text] Its label, once that is known.
 * @property {boolean} [isMatch] Whether a text search selected it.
 * @property {boolean} [includesChildren] Whether that match selects its descendants too.
 */

/** @typedef {(element: Element) => unknown} PruneTest */

const MAX_CALENDAR_TEXT_LENGTH = 600;

/**
 * Whether `element` is a cell of an interactive grid, and has no control of its own.
 * @param {Element} element
 */
const isGridCell = (element) =>
  (element.role === "gridcell" || (element.localName === "td" && /grid/.test(element.closest("table")?.role ?? ""))) &&
  !element.querySelector(CONTROLS);

/** @param {string} role */
export const isRowRole = (role) => role === "row" || role === "listitem";

/**
 * Whether `element` is a row or list item whose text fits on one line, above its controls.
 * @param {Element} element
 * @param {string | null} role
 */
function isCompactRow(element, role) {
  if (role !== "row" && element.localName !== "li") return false;
  if (element.querySelector("table, ul, ol, [role=row], h1, h2, h3, iframe") || element.textContent.length > 2000)
    return false;
  return role === "row" || (!!element.querySelector(CONTROLS) && !!readInlineText(element, 20, isControl));
}

/**
 * Whether `element` is a hidden internal part of a widget, such as the input that carries its value to the form.
 * @param {Element} element
 * @param {CSSStyleDeclaration} [style]
 */
export function isWidgetInternal(element, style = getComputedStyle(element)) {
  if (element.ariaHidden !== "true" || element.labels?.length) return false;
  if (style.opacity === "0") return true;
  return element.localName === "fieldset" && style.pointerEvents === "none" && !element.querySelector(CONTROLS);
}

/**
 * Whether `element` only wraps one control, which has a line of its own.
 * @param {Element} element
 */
function isControlWrapper(element) {
  if (element.querySelector("img") || element.draggable) return false;
  const controls = queryAll(CONTROLS, element).filter((control) => isShown(control) && !isWidgetInternal(control));
  return controls.length === 1 && !readInlineText(element, 20, isControl);
}

/**
 * Whether an element with no role gets a line as `clickable`. Its listener may only be a delegate for its children.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Item | null} parent
 */
function isStandaloneClickable(element, style, parent) {
  if (!isClickable(element, style) || !(hasArea(element) || style.content.startsWith("url"))) return false;
  if (element.localName === "summary") return true;
  if (element.matches(LISTS) || isControlWrapper(element)) return false;
  if (parent && CONTROL_ROLES.has(parent.role) && readInlineText(element) === readInlineText(parent.element))
    return false;
  const textLength = element.textContent.length;
  return (
    (style.cursor === "pointer" && textLength < 300) ||
    (textLength < 1000 && !hasControls(element, { includesClickable: true }))
  );
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Item | null} parent
 */
function getItemRole(element, style, parent) {
  const role = getSemanticRole(element);
  if (isCompactRow(element, role)) return role ?? "listitem";
  if (role && role !== "row" && !(role === "group" && element.localName === "details")) return role;
  if (isStandaloneClickable(element, style, parent)) return "clickable";
  return isScrollable(element, style) ? "scrollable" : null;
}

/**
 * Whether an element whose own line shows its text can contain further items.
 * @param {Element} element
 * @param {string} role
 */
function mayContainItems(element, role) {
  if (isRowRole(role) || getShadowRoot(element) || element.querySelector("slot")) return true;
  return hasControls(element, {
    includesClickable: role === "clickable" || role === "treeitem" || element.localName === "svg",
  });
}

/** @param {Element} element */
const isFieldLabel = (element) =>
  element.localName === "label" && !!element.control && isShown(element.control) && !element.control.ariaLabel;

/**
 * Yields the items in `root`, except in the elements that pass `isPruned`.
 * @param {Element} root
 * @param {PruneTest} [isPruned]
 * @returns {Generator<Item>}
 */
export function* walkTree(root, isPruned) {
  let textRun = "";
  let textOwner = root;
  /** @type {Set<Element>} */
  const calendarDays = new Set();
  let clipDepth = 0;
  updateHoverCursors();

  /**
   * @param {Item | null} parent
   * @returns {Generator<Item>}
   */
  function* flushText(parent) {
    const text = collapseWhitespace(textRun);
    textRun = "";
    if (/[\p{L}\p{N}\p{S}]/u.test(text) && !/^[|›»>]$/.test(text))
      yield { element: textOwner, role: "text", parent, text };
  }

  /**
   * `omitsText` is set inside an element whose line already shows the text. `block` is the nearest block ancestor.
   * @param {Element} element
   * @param {Item | null} parent
   * @param {boolean} omitsText
   * @param {Element} block
   * @returns {Generator<Item>}
   */
  function* visitElement(element, parent, omitsText, block) {
    if (UNRENDERED_TAGS.has(element.localName) || (element !== root && isPruned?.(element))) return;
    const style = getComputedStyle(element);
    const display = style.display;
    const isShownInput = element.localName === "input" && isShown(element);
    if ((display === "none" && !isShownInput) || isWidgetInternal(element, style)) return;
    if (element.role?.endsWith("dialog") && isAboveDocument(element)) return;
    const isClipped = clipDepth > 0 && !element.matches(FIELDS) && isClippedAway(element);
    const isRendered = (style.visibility === "visible" && !isClipped) || isShownInput;
    if (element.matches(TABLES) && element.textContent.length < MAX_CALENDAR_TEXT_LENGTH)
      for (const day of listMonths(element).flat()) calendarDays.add(day);
    const isPlainDay = calendarDays.has(element) && parent && isRowRole(parent.role) && !isDayDisabled(element);
    const role = isRendered ? (getItemRole(element, style, parent) ?? (isPlainDay ? "clickable" : null)) : null;
    if (!role && isRendered && isGridCell(element)) yield { element, role: "gridcell", parent, isDetail: true };
    const breaksLine = role || !isInline(display) || element.localName === "br";
    if (breaksLine && textRun) yield* flushText(parent);
    else if (display !== "inline") textRun += " ";
    let item = parent;
    if (role) {
      const isContainer = (CONTAINER_ROLES.has(role) && !element.options) || role === "scrollable";
      item = { element, role, parent, isContainer };
      yield item;
      omitsText = !isContainer;
      if (isEditor(element) || (omitsText && !mayContainItems(element, role))) return;
    }
    if (OPAQUE_TAGS.has(element.localName)) return;
    omitsText ||= isFieldLabel(element);
    const childBlock = breaksLine ? element : block;
    const isClip = isZeroSizeClip(element, style);
    clipDepth += Number(isClip);
    for (const child of getRenderedChildren(element, style)) {
      if (isElement(child)) {
        yield* visitElement(child, item, omitsText, childBlock);
      } else if (isText(child) && isRendered && !omitsText && !isClip) {
        if (!textRun.trim()) textOwner = element;
        else if (child.data.trim() && textOwner !== element) textOwner = childBlock;
        textRun += child.data;
      }
    }
    clipDepth -= Number(isClip);
    if (breaksLine && textRun) yield* flushText(item);
  }

  yield* visitElement(root, null, false, root);
  yield* flushText(null);
}

/**
 * Yields the items of the open dialogs, the last one first, and then those of the rest of the page.
 * @param {PruneTest} [isPruned]
 */
export function* walkPage(isPruned) {
  const dialogs = listOpenDialogs().filter(
    (dialog, _, openDialogs) => !openDialogs.some((other) => other !== dialog && isWithin(dialog, other)),
  );
  for (const dialog of dialogs.toReversed()) yield* walkTree(dialog, isPruned);
  yield* walkTree(
    document.body ?? document.documentElement,
    (element) => dialogs.includes(element) || isPruned?.(element),
  );
}
