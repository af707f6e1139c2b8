// Divides the margin around an element into what is unrelated to it, and blocks whose content may change.

import {
  findClosest,
  getEndTime,
  getKeyframeEffect,
  getParent,
  hasArea,
  isInline,
  isVisible,
  isWithin,
  listRunningAnimations,
  queryAll,
} from "../base/dom.js";
import { compact, hashText } from "../base/text.js";
import { getSurface } from "../elements/hit_test.js";
import { DIALOGS, NOTICES, TABLES } from "../elements/selectors.js";

/** @import { Point } from "../base/geometry.js" */

const POPUPS = `${DIALOGS}, [role=menu], [role=tooltip]`;
const OTHER_REGIONS = `nav, aside, [role=navigation], [role=complementary], [role=tree], [role=feed], [role=log], ${TABLES}`;
const MAX_SCANNED_COUNT = 3000;
const MAX_INSET = 6;
const MIN_COLUMN_HEIGHT = 300;
const MAX_COLUMN_COUNT = 12;

/**
 * @param {DOMRect} rect
 * @param {DOMRect} box
 * @param {Point} margin
 */
export const isWithinMargin = ({ left, top, right, bottom }, box, [marginX, marginY]) =>
  right > box.left - marginX && left < box.right + marginX && bottom > box.top - marginY && top < box.bottom + marginY;

/**
 * Returns the visible elements for `selector` in the margin around `box`, other than `element` and its relatives.
 * @param {string} selector
 * @param {Element} element
 * @param {DOMRect} box
 * @param {Point} margin
 */
const findNearbyElements = (selector, element, box, margin) =>
  queryAll(selector)
    .slice(0, MAX_SCANNED_COUNT)
    .filter((other) => isWithinMargin(other.getBoundingClientRect(), box, margin))
    .filter((other) => !isWithin(element, other) && !isWithin(other, element) && isVisible(other) && hasArea(other));

/**
 * Returns the box of the outermost opaque element around `element` in `layer`, which may be a full-page backdrop.
 * The page shows through rounded corners, so those are cut off.
 * @param {Element} element
 * @param {Element} layer
 */
function measurePanel(element, layer) {
  let panel = layer;
  for (let node = getParent(element); node && isWithin(node, layer); node = getParent(node)) {
    if (getComputedStyle(node).backgroundColor.startsWith("rgb(")) panel = node;
  }
  const { x, y, width, height } = panel.getBoundingClientRect();
  const inset =
    panel === element ? 0 : Math.min(Number.parseFloat(getComputedStyle(panel).borderRadius) / 3 || 0, MAX_INSET);
  return new DOMRect(x + inset, y + inset, width - 2 * inset, height - 2 * inset);
}

/**
 * Returns the box of the popup, or of the fixed or sticky bar, behind which the rest of the page moves.
 * @param {Element} element
 * @param {DOMRect} box
 */
function findLayerBox(element, box) {
  const isPinned = (/** @type {Element} */ ancestor) => /^(fixed|sticky)$/.test(getComputedStyle(ancestor).position);
  return compact([findClosest(element, POPUPS), findClosest(getSurface(element), isPinned)])
    .map((layer) => measurePanel(element, layer))
    .filter((rect) => rect.top <= box.top + MAX_INSET && rect.bottom >= box.bottom - MAX_INSET && rect.width)
    .sort((first, second) => first.width * first.height - second.width * second.height)[0];
}

/**
 * Whether `element` shows data or navigation: a sidebar, a table, a list item with a link, or a page number.
 * @param {Element} element
 */
function isUnrelatedContent(element) {
  if (element.closest(NOTICES)) return false;
  if (element.matches(OTHER_REGIONS)) return !element.querySelector(NOTICES);
  if (element.matches("li, [role=listitem]")) return !!element.querySelector("a[href]");
  return /^\s*\d+\s*$/.test(element.textContent);
}

/**
 * Returns the boxes of sidebars that have no role: tall, narrower columns beside a column that holds `element`.
 * They shift against `element` whenever the content above it changes its height.
 * @param {Element} element
 */
function findSideColumns(element) {
  /** @type {DOMRect[]} */
  const rects = [];
  for (let column = getParent(element); column; column = getParent(column)) {
    const own = column.getBoundingClientRect();
    const siblings = column.parentElement?.children ?? [];
    if (own.height < MIN_COLUMN_HEIGHT || siblings.length > MAX_COLUMN_COUNT) continue;
    for (const sibling of siblings) {
      const rect = sibling.getBoundingClientRect();
      const isBeside = rect.left >= own.right - 1 || rect.right <= own.left + 1;
      const isSidebar = isBeside && rect.height >= MIN_COLUMN_HEIGHT && rect.width > 0 && rect.width < own.width;
      if (isSidebar && !sibling.matches(NOTICES) && !queryAll(NOTICES, sibling).some(isVisible))
        rects.push(new DOMRect(rect.x, Math.min(rect.y, own.y), rect.width, Math.max(rect.height, own.height)));
    }
  }
  return rects;
}

/**
 * Returns the boxes of the wordless elements that are animated without end, such as spinners. No two frames of one agree.
 * @param {Element} element
 */
const findSpinnerAreas = (element) =>
  compact(
    listRunningAnimations(Infinity).map(
      (animation) => getEndTime(animation) === Infinity && getKeyframeEffect(animation).target,
    ),
  )
    .filter((target) => !isWithin(element, target) && !target.textContent.trim())
    .map((target) => (target.closest("svg") ?? target).getBoundingClientRect());

/**
 * Returns the parts of the margin around `box` that are unrelated to `element`: what lies behind its layer, data and
 * navigation, spinners, and a table row or a line of text of which less than half is inside.
 * @param {Element} element
 * @param {DOMRect} box
 * @param {Point} margin
 */
export function findUnrelatedAreas(element, box, margin) {
  const [marginX, marginY] = margin;
  const [left, top, right, bottom] = [box.left - marginX, box.top - marginY, box.right + marginX, box.bottom + marginY];
  const measureIntrusion = (/** @type {number} */ edgeY, /** @type {"top" | "bottom"} */ innerSide) => {
    const row = document.elementFromPoint(box.x + box.width / 2, edgeY)?.closest("tr, [role=row]");
    const lineRects = [0.1, 0.3, 0.5, 0.7, 0.9].map((fraction) =>
      document.caretPositionFromPoint(left + fraction * (right - left), edgeY)?.getClientRect(),
    );
    const measureDepth = (/** @type {DOMRect} */ rect) => {
      const depth = rect.top <= edgeY && edgeY <= rect.bottom ? Math.abs(rect[innerSide] - edgeY) + 2 : 0;
      return depth < Math.min(rect.height, marginY) / 2 ? depth : 0;
    };
    return Math.max(0, ...compact([row?.getBoundingClientRect(), ...lineRects]).map(measureDepth));
  };
  const layer = findLayerBox(element, box) ?? { left, top, right, bottom };
  const related = {
    left: layer.left,
    right: layer.right,
    top: Math.max(layer.top, top + measureIntrusion(top + 1, "bottom")),
    bottom: Math.min(layer.bottom, bottom - measureIntrusion(bottom - 1, "top")),
  };
  const borders = [
    [left, top, right, related.top],
    [left, related.bottom, right, bottom],
    [left, top, related.left, bottom],
    [related.right, top, right, bottom],
  ]
    .filter(([x1, y1, x2, y2]) => x2 > x1 && y2 > y1)
    .map(([x1, y1, x2, y2]) => new DOMRect(x1, y1, x2 - x1, y2 - y1));
  const popup = findClosest(element, POPUPS);
  const contents = findNearbyElements(`${OTHER_REGIONS}, li, [role=listitem], a, button`, element, box, margin)
    .filter((other) => isUnrelatedContent(other) && (!popup || isWithin(other, popup)))
    .map((other) => other.getBoundingClientRect());
  const areas = [...contents, ...(popup ? [] : findSideColumns(element)), ...findSpinnerAreas(element)];
  // An area that lies behind the element must not hide it.
  return [...borders, ...areas.filter((rect) => !isWithinMargin(rect, box, [-2, -2]))];
}

/**
 * Returns a key that stays the same when only the content of `block` changes. A warning in its place has another style.
 * @param {Element} block
 * @param {Element} element
 */
function computeBlockKey(block, element) {
  const { color, backgroundColor, fontWeight } = getComputedStyle(block);
  const parts = [color, backgroundColor, fontWeight, block.role];
  for (let node = /** @type {Element | null} */ (block); node && !isWithin(element, node); node = getParent(node)) {
    const { localName } = node;
    const namesakes = [...(node.parentNode?.children ?? [])].filter((sibling) => sibling.localName === localName);
    parts.push(localName, String(namesakes.indexOf(node)));
  }
  return hashText(parts.join().replace(/\d/g, (digit) => "abcdefghij"[Number(digit)]));
}

/**
 * Returns the blocks of text that hold `words`, and the images in the margin around `box`.
 * @param {Element} element
 * @param {DOMRect} box
 * @param {Point} margin
 * @param {[string, DOMRect, Element][]} words
 */
export function groupIntoBlocks(element, box, margin, words) {
  const findBlock = (/** @type {number} */ index) =>
    findClosest(words[index][2], (ancestor) => !/^(inline|contents)$/.test(getComputedStyle(ancestor).display));
  const outsideIndexes = words.keys().filter((index) => !isWithin(words[index][2], element));
  const images = findNearbyElements("img, canvas, video", element, box, margin);
  /** @type {[Element | null, number[]][]} */
  const blocks = [
    ...Map.groupBy(outsideIndexes, findBlock),
    ...images.map((image) => /** @type {[Element, []]} */ ([image, []])),
  ];
  return blocks.flatMap(([block, wordIndexes]) => {
    if (!block) return [];
    const isSizedByContent =
      !wordIndexes.length || (isInline(getComputedStyle(block).display) && !isWithin(element, block));
    const rects = isSizedByContent ? [block.getBoundingClientRect()] : wordIndexes.map((index) => words[index][1]);
    return [{ key: computeBlockKey(block, element), wordIndexes, rects }];
  });
}
