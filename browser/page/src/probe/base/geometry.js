// Points and boxes, in CSS pixels.

/** @typedef {[x: number, y: number]} Point */
/** @typedef {[x: number, y: number, width: number, height: number]} Box */

/**
 * @param {DOMRect} rect
 * @returns {Box}
 */
export const toBox = ({ x, y, width, height }) => [x, y, width, height];

/** @param {Box} box */
export const roundBox = (box) => /** @type {Box} */ (box.map(Math.round));

/**
 * @param {number} x
 * @param {number} y
 */
export const isInViewport = (x, y) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;

/**
 * Returns the scroll position and the size of the viewport.
 * @returns {Box}
 */
export const getViewport = () => [scrollX, scrollY, innerWidth, innerHeight];
