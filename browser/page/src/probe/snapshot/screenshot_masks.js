// Where an element is for its screenshot, and which parts of a screenshot must be hidden or not compared.

import { withCaches } from "../base/aria.js";
import {
  findClosest,
  getParent,
  hasArea,
  isElement,
  isText,
  isVisible,
  isWithin,
  iterateRoots,
  listRunningAnimations,
  queryAll,
} from "../base/dom.js";
import { editedFields, toggledFields } from "../base/element_sets.js";
import { getViewport, roundBox, toBox } from "../base/geometry.js";
import { getPageVersion } from "../base/page_version.js";
import { compact } from "../base/text.js";
import { sleep, waitForAnimations, waitForFrame } from "../base/timing.js";
import { findEditorSurface, getFieldKind, isSecretKind, isToggleKind } from "../elements/field_values.js";
import { findClickPoint, getSurface, listLayoutAnimations } from "../elements/hit_test.js";
import { getButtonCaption } from "../elements/names.js";
import { resolveNumber } from "../elements/refs.js";
import { findVisibleLabel, getRole } from "../elements/roles.js";
import { BUTTONS, CONTROLS, FIELDS } from "../elements/selectors.js";
import { listWidgetFrames } from "../widgets/values.js";
import { findUnrelatedAreas, groupIntoBlocks, isWithinMargin } from "./screenshot_regions.js";

/** @import { FramingData, ProbeApi } from "../../protocol.js" */
/** @import { Root } from "../base/dom.js" */
/** @import { Point } from "../base/geometry.js" */

const HALO_WIDTH = 8;
/** Elements whose pixels can change with no change to the DOM. */
const DYNAMIC_CONTENT = "img, image, canvas, video, iframe, frame, embed, object, marquee, svg:has(animate, set, use)";

/**
 * Returns the node and offset for `offset` into the run of adjacent text nodes that starts at `node`.
 * @param {Text} node
 * @param {number} offset
 * @returns {[Text, number]}
 */
function locateTextOffset(node, offset) {
  return offset > node.length
    ? locateTextOffset(/** @type {Text} */ (node.nextSibling), offset - node.length)
    : [node, offset];
}

/**
 * @param {Root} root
 * @param {(element: Element) => number} [filter]
 * @returns {Generator<Text>}
 */
function* iterateTextNodes(root, filter) {
  const walker = filter
    ? document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, (node) =>
        isElement(node) ? filter(node) : NodeFilter.FILTER_ACCEPT,
      )
    : document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) yield/** @type {Text} */ (walker.currentNode);
}

/** @type {ProbeApi["findMasks"]} */
export const findMasks = (texts, masksAllFields) =>
  withCaches(() => {
    const isMasked = (/** @type {Element} */ field) =>
      masksAllFields
        ? !isToggleKind(getFieldKind(field))
        : isSecretKind(getFieldKind(field)) || texts.some((text) => field.value?.includes(text));
    /** @type {[string, DOMRect][]} */
    const masks = queryAll(`${FIELDS}, [contenteditable]`)
      .filter(isMasked)
      .map((field) => ["", (findEditorSurface(field) ?? field).getBoundingClientRect()]);
    for (const root of texts.length ? iterateRoots() : []) {
      for (const node of iterateTextNodes(root)) {
        if (node.length > 5000 && node.parentElement?.matches("script, style") && !node.parentElement.checkVisibility())
          continue;
        const wholeText = node.previousSibling && isText(node.previousSibling) ? "" : node.wholeText;
        for (const text of texts) {
          for (
            let index = wholeText.indexOf(text);
            index >= 0 && masks.length < 2000;
            index = wholeText.indexOf(text, index + 1)
          ) {
            const range = new Range();
            range.setStart(...locateTextOffset(node, index));
            range.setEnd(...locateTextOffset(node, index + text.length));
            for (const rect of range.getClientRects()) masks.push([text, rect]);
          }
        }
      }
    }
    return masks
      .filter(([, { top, bottom, width }]) => width > 0 && bottom > 0 && top < innerHeight)
      .map(([text, rect]) => [text, toBox(rect)]);
  });

/**
 * Returns the largest element around `field` that has no words and does not hold `element`: a switch or a slider.
 * @param {Element} field
 * @param {Element} element
 */
function findDrawing(field, element) {
  const isLast = (/** @type {Element} */ part) => {
    const parent = getParent(part);
    return (
      !parent || isWithin(element, parent) || /\p{L}/u.test(parent.textContent) || !!parent.querySelector("img, canvas")
    );
  };
  return findClosest(field, isLast);
}

/**
 * A toggle, a slider or a widget that an action set holds a value, as a text field does. It may draw a halo too.
 * @param {Element} element
 */
function findSetFieldAreas(element) {
  const listParts = (/** @type {Element} */ field) => {
    const label = toggledFields.has(field) && findVisibleLabel(field);
    const isDrawn = toggledFields.has(field) || getRole(field) === "slider";
    return [isDrawn && findDrawing(field, element), label, ...(label ? label.children : [])];
  };
  const fields = queryAll(CONTROLS).filter((field) => editedFields.has(field) && field !== element);
  return compact([...fields.flatMap(listParts), ...listWidgetFrames(element)])
    .filter((part) => hasArea(part) && !isWithin(element, part))
    .map((part) => part.getBoundingClientRect())
    .map(
      ({ x, y, width, height }) =>
        new DOMRect(x - HALO_WIDTH, y - HALO_WIDTH, width + 2 * HALO_WIDTH, height + 2 * HALO_WIDTH),
    );
}

/**
 * Returns the other buttons in the element's part of the page that have a unique caption, by caption.
 * @param {Element} element
 */
function findNeighborButtons(element) {
  /** @type {Element[]} */
  let buttons = [];
  for (
    let ancestor = getParent(element);
    ancestor && ancestor.childElementCount < 200;
    ancestor = getParent(ancestor)
  ) {
    if (ancestor.childElementCount < 2) continue;
    const ancestorButtons = queryAll(BUTTONS, ancestor);
    if (ancestorButtons.length > 60) break;
    buttons = ancestorButtons;
  }
  const isNeighbor = (/** @type {Element} */ button) =>
    !isWithin(element, button) && !findClosest(getParent(button), BUTTONS) && isVisible(button);
  return [...Map.groupBy(buttons.filter(isNeighbor), getButtonCaption)].filter(
    ([caption, group]) => caption && group.length === 1,
  );
}

/** @param {Element} element */
export function isFullyInView(element) {
  const { top, bottom } = getSurface(element).getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight && !!findClickPoint(element).point;
}

/**
 * @param {Element} element
 * @returns {FramingData}
 */
export function measureFraming(element) {
  const measureBox = (/** @type {Element} */ part) => toBox(part.getBoundingClientRect());
  const dynamicElements = queryAll(DYNAMIC_CONTENT);
  const version = dynamicElements.length < 200 ? getPageVersion() : null;
  return {
    box: measureBox(getSurface(element)),
    viewport: getViewport(),
    page_version: version,
    dynamic_boxes: version ? dynamicElements.map(measureBox) : [],
  };
}

/** @type {ProbeApi["prepareScreenshot"]} */
export const prepareScreenshot = async (number, waitsForAnimations) => {
  const { element } = withCaches(() => resolveNumber(number, { allowsTextChange: true }));
  if (!element) return null;
  if (waitsForAnimations) await Promise.race([waitForAnimations(listRunningAnimations(1000)), sleep(1000)]);
  await waitForAnimations(listLayoutAnimations(element));
  if (!isFullyInView(element)) {
    getSurface(element).scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    await waitForFrame();
  }
  return measureFraming(element);
};

/**
 * Yields each visible word within the margin around `box`, with its own box and its parent element.
 * @param {DOMRect} box
 * @param {Point} margin
 * @returns {Generator<[string, DOMRect, Element]>}
 */
function* findWords(box, margin) {
  const isNear = (/** @type {DOMRect} */ rect) => isWithinMargin(rect, box, margin);
  // The content of a body or a wrapper with `height: 100%` reaches far below its box.
  const isOverflowNear = (/** @type {Element} */ element, /** @type {DOMRect} */ { x, y }) =>
    isNear(new DOMRect(x, y, element.scrollWidth, element.scrollHeight)) &&
    (element.contains(document.body) || getComputedStyle(element).overflowY === "visible");
  const filterElement = (/** @type {Element} */ element) => {
    const bounds = element.getBoundingClientRect();
    const isFar = bounds.width && bounds.height && !isNear(bounds) && !isOverflowNear(element, bounds);
    return isFar ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
  };
  const range = new Range();
  for (const root of iterateRoots()) {
    for (const node of iterateTextNodes(root, filterElement)) {
      const parent = node.parentElement ?? getParent(node); // the host, for a shadow root's own text
      if (!parent?.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
      for (const { 0: word, index } of node.data.slice(0, 5000).matchAll(/\S+/g)) {
        range.setStart(node, index);
        range.setEnd(node, index + word.length);
        const wordBox = range.getBoundingClientRect();
        if (wordBox.width && isNear(wordBox)) yield [word, wordBox, parent];
      }
    }
  }
}

export function computeFontChecksum() {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(200, 60).getContext("2d", { willReadFrequently: true })
  );
  for (const [index, family] of ["serif", "sans-serif", "monospace"].entries()) {
    context.font = `13px ${family}`;
    context.fillText("Hamburgefonstiv 0123", 0, 15 + 20 * index);
  }
  return context.getImageData(0, 0, 200, 60).data.reduce((sum, value) => (sum * 31 + value) >>> 0, 0);
}

/** @type {ProbeApi["readSurroundings"]} */
export const readSurroundings = (number, margin, maxWordCount) =>
  withCaches(() => {
    const { element } = resolveNumber(number, { allowsTextChange: true });
    if (!element) return { unrelated_boxes: [], neighbors: [], words: [], blocks: [] };
    const box = getSurface(element).getBoundingClientRect();
    const toRelativeBox = (/** @type {DOMRect} */ { x, y, width, height }) =>
      roundBox([x - box.x, y - box.y, width, height]);
    const words = findWords(box, margin).take(maxWordCount).toArray();
    return {
      unrelated_boxes: [...findUnrelatedAreas(element, box, margin), ...findSetFieldAreas(element)].map(toRelativeBox),
      neighbors: findNeighborButtons(element).map(([caption, [button]]) => [
        caption,
        toRelativeBox(button.getBoundingClientRect()),
      ]),
      words: words.map(([word, wordBox]) => [word, toRelativeBox(wordBox)]),
      blocks: groupIntoBlocks(element, box, margin, words).map(({ key, wordIndexes, rects }) => [
        key,
        wordIndexes,
        rects.map(toRelativeBox),
      ]),
    };
  });
