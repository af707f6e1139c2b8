// The elements that hold child frames.

import { collapseWhitespace } from "../base/text.js";

/** @import { Point } from "../base/geometry.js" */

/** @type {WeakMap<Element, string>} */
const frameIdsByElement = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const elementsByFrameId = new Map();

/**
 * Records that `element` holds the frame `frameId`, and returns its label.
 * @param {Element} element
 * @param {string} frameId
 */
export function registerFrameOwner(element, frameId) {
  frameIdsByElement.set(element, frameId);
  elementsByFrameId.set(frameId, new WeakRef(element));
  return collapseWhitespace(element.title || element.ariaLabel || "");
}

/** @param {Element} element */
export const getFrameId = (element) => frameIdsByElement.get(element);
/** @param {string} frameId */
export const getFrameOwner = (frameId) => elementsByFrameId.get(frameId)?.deref();

/**
 * Converts a point in the child frame `frameId` to one in this frame.
 * @param {string} frameId
 * @param {Point} point
 * @returns {Point}
 */
export function convertFramePoint(frameId, [x, y]) {
  const element = /** @type {HTMLElement | undefined} */ (getFrameOwner(frameId));
  if (!element) return [x, y];
  const box = element.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(element);
  const scale = box.width / element.offsetWidth || 1;
  return [
    box.x + scale * (x + element.clientLeft + parseFloat(paddingLeft)),
    box.y + scale * (y + element.clientTop + parseFloat(paddingTop)),
  ];
}
