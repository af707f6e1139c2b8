// An element's name: its accessible name, or else the text that a user would take for its label.

import { getAria } from "../base/aria.js";
import { getAttribute, getParent, getRoot, isElement, isText, isVisible } from "../base/dom.js";
import { collapseWhitespace, hasLetterOrDigit, takeFirst } from "../base/text.js";
import { readInlineText, readVisibleText } from "../base/visible_text.js";
import { findEditorSurface, getFieldKind, isToggleKind } from "./field_values.js";
import { getRole, isControl, isPlainRole } from "./roles.js";
import { CONTROL_ROLES, FIELDS, HEADINGS } from "./selectors.js";

/** A code editor tells screen readers where its caret is, in its name. */
const CARET_POSITION = /(?<=\b(row|line|column)) \d+/gi;

/**
 * Returns the ARIA label or the text content, which is much cheaper than the accessible name.
 * @param {Element} element
 */
export const getRawLabel = (element) => element.ariaLabel ?? element.textContent.trim();

/** @param {Element} button */
export const getButtonCaption = (button) =>
  collapseWhitespace(getRawLabel(button) || getAttribute(button, "value") || button.title || "").slice(0, 60);

/** @param {Node} node */
function readLastLine(node) {
  if (isText(node)) return collapseWhitespace(node.data);
  return isElement(node) ? (readVisibleText(node, 400, isControl).split("\n").at(-1) ?? "") : "";
}

/**
 * Returns the text just before `element`, searching `maxLevels` levels of ancestors.
 * @param {Element} element
 * @param {number} [maxLevels]
 */
export function readPrecedingText(element, maxLevels = 4) {
  /** @type {Element | null} */
  let ancestor = element;
  for (let level = 0; ancestor && ancestor !== document.body && level < maxLevels; level++) {
    for (let node = ancestor.previousSibling, count = 0; node && count < 6; node = node.previousSibling, count++) {
      if (isElement(node) && (node.matches(FIELDS) || node.querySelector(FIELDS))) return "";
      const text = readLastLine(node);
      if (hasLetterOrDigit(text)) return text.length > 120 || text.includes(" | ") ? "" : text; // prose, or a table
    }
    ancestor = getParent(ancestor);
  }
  return "";
}

/** @param {Element} element */
function readFollowingText({ nextSibling, nextElementSibling }) {
  if (nextSibling instanceof CharacterData && nextSibling.data.trim())
    return isText(nextSibling) ? collapseWhitespace(nextSibling.data).slice(0, 80) : "";
  return nextElementSibling ? readInlineText(nextElementSibling, 80) : "";
}

/**
 * A label may also follow its field inside a shared parent. A sentence before them is then not the label.
 * @param {Element} field
 */
function inferFieldLabel(field) {
  const precedingText = readPrecedingText(field);
  if (/^\d+$/.test(precedingText) && getFieldKind(field) === "editor") return ""; // its last line number
  if (precedingText && !/\s.*\s.*[.!]$/.test(precedingText)) return precedingText;
  const parent = getParent(field);
  const isOwnParent = parent && parent.childElementCount <= 2 && parent.querySelectorAll(FIELDS).length === 1;
  const parentText = isOwnParent ? readInlineText(parent, 41, isControl) : "";
  return parentText && parentText.length <= 40 ? parentText : precedingText;
}

/**
 * @param {Element} element
 * @param {string} role
 */
function getPlainName(element, role) {
  const readLabel = (/** @type {Element | null} */ labelled) =>
    labelled && (labelled.ariaLabel || getAttribute(labelled, "title") || getAttribute(labelled, "alt"));
  const symbolLabel = role === "clickable" && element.textContent.length < 4 && element.ariaLabel; // a day, or a ×
  return (
    symbolLabel ||
    readInlineText(element) ||
    collapseWhitespace(readLabel(element) || readLabel(element.querySelector("[aria-label], [title], [alt]")) || "")
  );
}

/**
 * @param {Element} element
 * @param {string} [role]
 * @returns {string}
 */
export function getName(element, role = getRole(element)) {
  if (isPlainRole(role) || role === "row") return getPlainName(element, role);
  const { getElementAccessibleNameText: computeName, isElementHiddenForAria: isHidden } = getAria();
  const name = collapseWhitespace(
    computeName(element, false) || (isHidden(element) ? computeName(element, true) : ""),
  ).slice(0, 300);
  if (name) return findEditorSurface(element) ? name.replace(CARET_POSITION, "") : name;
  // The content of a control may be only an icon glyph.
  if (CONTROL_ROLES.has(role) && element.title) return collapseWhitespace(element.title).slice(0, 300);
  if (/dialog/.test(role)) {
    const heading = element.querySelector("h1, h2, h3, h4, h5, [role=heading]");
    return heading ? readInlineText(heading) : "";
  }
  const kind = getFieldKind(element, role);
  if (isToggleKind(kind)) return readFollowingText(element) || readPrecedingText(element, 1);
  return kind || role === "combobox" ? inferFieldLabel(element) : "";
}

/**
 * Returns the nearest preceding heading, or the name of the enclosing landmark.
 * @param {Element} element
 */
export function getSectionName(element) {
  const LANDMARKS = "nav, header, footer, aside, [role=navigation], [role=toolbar], [role=menu], [aria-label]";
  /** @type {Element | null} */
  let ancestor = element;
  for (let level = 0; ancestor && level < 12; level++) {
    if (ancestor !== element && ancestor.matches(LANDMARKS))
      return collapseWhitespace(ancestor.ariaLabel ?? ancestor.role ?? ancestor.localName).slice(0, 80);
    let sibling = ancestor.previousElementSibling;
    for (let count = 0; sibling && count < 20; count++) {
      if (sibling.matches(HEADINGS)) return readInlineText(sibling, 80);
      sibling = sibling.previousElementSibling;
    }
    ancestor = getParent(ancestor);
  }
  return "";
}

/**
 * Returns the last heading before `element`, at whatever depth a layout has nested it.
 * @param {Element} element
 */
export function readPrecedingHeading(element) {
  const precedesElement = (/** @type {Element} */ heading) =>
    element.compareDocumentPosition(heading) === Node.DOCUMENT_POSITION_PRECEDING && isVisible(heading);
  const heading = takeFirst(getRoot(element).querySelectorAll(HEADINGS), 200).findLast(precedesElement);
  return heading ? readInlineText(heading, 80) : "";
}
