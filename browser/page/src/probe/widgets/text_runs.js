// Splits an element's text into the pieces that a user sees as separate, such as the chips of a multiple select.

import { getRenderedChildren, isElement, isText, OPAQUE_TAGS, UNRENDERED_TAGS } from "../base/dom.js";
import { collapseWhitespace } from "../base/text.js";

/** @typedef {{ text: string, element: Element }} TextRun */

/** Text nodes on one line that are further apart than this belong to different runs. */
const MAX_GAP = 4;

/**
 * Whether `element` is drawn, and not fully transparent.
 * @param {Element} element
 * @returns {boolean}
 */
export function isPresented(element) {
  if (element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return true;
  return (
    getComputedStyle(element).display === "contents" && !!element.parentElement && isPresented(element.parentElement)
  );
}

/**
 * Whether `element` shows nothing to the eye, as text for screen readers does not.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isConcealed(element, style) {
  if (style.display === "none" || style.opacity === "0") return true;
  const { width, height } = element.getBoundingClientRect();
  return style.overflow !== "visible" && style.display !== "contents" && Math.min(width, height) <= 1;
}

/**
 * @param {Element} root
 * @param {(element: Element) => unknown} [isExcluded]
 */
export function listTextRuns(root, isExcluded) {
  /** @type {TextRun[]} */
  const runs = [];
  const range = document.createRange();
  /** @type {{ box: DOMRect, block: Element } | null} */
  let previous = null;

  /**
   * @param {Text} node
   * @param {Element} element
   * @param {Element} block
   */
  function appendText(node, element, block) {
    range.selectNodeContents(node);
    const boxes = range.getClientRects();
    if (!boxes.length) return;
    const { left, top, bottom } = boxes[0];
    const isSameLine = previous && top < previous.box.bottom - 2 && bottom > previous.box.top + 2;
    const continuesRun = previous && (isSameLine ? left - previous.box.right <= MAX_GAP : previous.block === block);
    if (continuesRun) runs[runs.length - 1].text += node.data;
    else runs.push({ text: node.data, element });
    previous = { box: boxes[boxes.length - 1], block };
  }

  /**
   * @param {Element} element
   * @param {Element} block
   */
  function visitElement(element, block) {
    if (UNRENDERED_TAGS.has(element.localName) || OPAQUE_TAGS.has(element.localName)) return;
    const style = getComputedStyle(element);
    if (element !== root && (isConcealed(element, style) || isExcluded?.(element))) return;
    const childBlock = style.display === "inline" ? block : element;
    for (const child of getRenderedChildren(element, style)) {
      if (isElement(child)) visitElement(child, childBlock);
      else if (isText(child) && style.visibility === "visible") appendText(child, element, childBlock);
    }
  }

  visitElement(root, root);
  return runs.map(({ text, element }) => ({ text: collapseWhitespace(text), element })).filter(({ text }) => text);
}
