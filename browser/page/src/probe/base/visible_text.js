// The text of an element as it is rendered.

import { getRenderedChildren, isElement, isInline, isText, OPAQUE_TAGS, UNRENDERED_TAGS } from "./dom.js";
import { collapseWhitespace } from "./text.js";

/**
 * Returns the whitespace that separates the text of `element` from its neighbours. A tab separates table cells.
 * @param {Element} element
 * @param {string} display
 */
function getSeparator(element, display) {
  if (element.localName === "br") return "\n";
  if (display === "table-cell") return "\t";
  if (display === "inline" || display === "contents") return "";
  return isInline(display) ? " " : "\n";
}

/**
 * Returns the visible text with one line per block, and " | " between the cells of a row.
 * @param {Element} root
 * @param {number} maxLength
 * @param {(element: Element) => boolean | string} [isExcluded] A string replaces the element's text.
 */
export function readVisibleText(root, maxLength, isExcluded) {
  let text = "";
  const appendElement = (/** @type {Element} */ element) => {
    if (UNRENDERED_TAGS.has(element.localName) || OPAQUE_TAGS.has(element.localName)) return;
    if (element instanceof SVGGeometryElement) return; // the strokes of an icon
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none") return;
    const replacement = element !== root && isExcluded?.(element);
    if (replacement) {
      text += replacement === true ? " " : replacement;
      return;
    }
    const separator = getSeparator(element, display);
    text += separator;
    for (const child of getRenderedChildren(element, style)) {
      if (text.length > 2 * maxLength + 200) break;
      if (isElement(child)) appendElement(child);
      else if (isText(child) && style.visibility === "visible")
        text += child.data.replace(style.whiteSpaceCollapse === "collapse" ? /\s+/g : /\t/g, " ");
    }
    if (display !== "table-cell") text += separator;
  };
  appendElement(root);
  return text
    .replace(/\s*\t\s*/g, (gap) => (/\n\s*\n/.test(gap) || /^ *\n+\t/.test(gap) ? "\n" : "\t"))
    .split("\n")
    .map((line) => line.split("\t").map(collapseWhitespace).filter(Boolean).join(" | "))
    .filter(Boolean)
    .join("\n")
    .slice(0, maxLength);
}

/**
 * Returns the visible text as a single line.
 * @param {Element} element
 * @param {number} [maxLength]
 * @param {(element: Element) => boolean} [isExcluded]
 */
export const readInlineText = (element, maxLength = 200, isExcluded) =>
  readVisibleText(element, maxLength, isExcluded).replaceAll("\n", " ");
