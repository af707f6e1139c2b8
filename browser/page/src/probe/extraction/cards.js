// Finds the repeated elements of a list that is not a table.

import { getParent, isVisible, queryAll } from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { compact } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import { isControl } from "../elements/roles.js";
import { HEADINGS, ROWS } from "../elements/selectors.js";
import { listChildElements } from "./values.js";

const LIST_ROOTS = "ul, ol, [role=list], [role=feed], [role=listbox], [role=tree]";

/** @param {Element} element */
export const listClasses = (element) => [...element.classList].slice(0, 8);

/**
 * @param {Element} element
 * @param {string[]} classes
 */
export const buildSelector = (element, classes) =>
  CSS.escape(element.localName) + classes.map((name) => `.${CSS.escape(name)}`).join("");

/** @param {Element} element */
const listPartSelectors = (element) =>
  new Set(queryAll("*", element).map((part) => buildSelector(part, listClasses(part).slice(0, 1))));

/**
 * Whether two siblings are instances of one template. A class of state may differ, and a part may be missing.
 * @param {Element} element
 * @param {Element} other
 */
function isSimilar(element, other) {
  if (element.localName !== other.localName || element.role !== other.role) return false;
  if (element.matches(ROWS)) return true;
  const hasSharedClass = listClasses(element).some((name) => other.classList.contains(name));
  const [parts, otherParts] = [element, other].map(listPartSelectors);
  const sharedCount = parts.intersection(otherParts).size;
  if (hasSharedClass) return !!sharedCount || !(parts.size || otherParts.size);
  return 2 * sharedCount > Math.max(parts.size, otherParts.size) || !(parts.size || otherParts.size);
}

/**
 * Returns `element` and the first of its siblings that are similar to it.
 * @param {Element} element
 */
export function listSimilarSiblings(element) {
  const parent = getParent(element);
  const siblings = parent ? listChildElements(parent).slice(0, 60) : [];
  return compact([element, ...siblings.filter((other) => isVisible(other) && isSimilar(element, other))]);
}

/**
 * Whether `element` has several parts, perhaps within wrappers, as a record does and a line of one does not.
 * @param {Element} element
 * @returns {boolean}
 */
function isComposite(element) {
  const children = listChildElements(element);
  return element.matches(ROWS) || children.length > 1 || children.some(isComposite);
}

/**
 * Returns the innermost repeated element around `element` that passes `isComplete`, or else the only such record.
 * @param {Element} element
 * @param {(candidate: Element) => boolean} isComplete
 */
export function findCard(element, isComplete) {
  /** @type {Element[]} */
  const candidates = [];
  for (let part = /** @type {Element | null} */ (element); part && part !== document.body; part = getParent(part)) {
    if (candidates.length < 8 && isComplete(part)) candidates.push(part);
  }
  const isRepeated = (/** @type {Element} */ part) => listSimilarSiblings(part).length > 1;
  const row = candidates.find((part) => part.matches(ROWS));
  const repeated = candidates.find((part) => isRepeated(part) && isComposite(part)) ?? candidates.find(isRepeated);
  const isPartOfRow = row && repeated && row !== repeated && row.contains(repeated);
  return (isPartOfRow ? row : repeated) ?? row ?? candidates.find(isComposite) ?? null;
}

/**
 * Returns the records of the largest list within `container`.
 * @param {Element} container
 * @param {(parent: Element) => boolean} [mayBeList]
 */
export function listCardsWithin(container, mayBeList = () => true) {
  if (isControl(container) || container.matches(ROWS)) return [];
  if (container.matches(LIST_ROOTS)) {
    const items = queryAll(`${ROWS}, [role=option], [role=treeitem]`, container).filter(isVisible);
    if (items.length) return items.filter((item) => getParent(item) === getParent(items[0]));
  }
  const groups = [container, ...queryAll("*", container).slice(0, 400)]
    .filter((parent) => parent.childElementCount > 1 && mayBeList(parent))
    .map((parent) => listSimilarSiblings(parent.children[parent.childElementCount >> 1]))
    .filter((group) => group.length > 1);
  const measure = (/** @type {Element[]} */ group) =>
    group.length * group.reduce((length, card) => length + card.textContent.length, 0);
  return groups.toSorted((left, right) => measure(right) - measure(left))[0] ?? [];
}

/**
 * Returns the selector that `elements` have in common.
 * @param {Element[]} elements
 */
function buildCommonSelector(elements) {
  const classes = listClasses(elements[0]).filter((name) => elements.every((other) => other.classList.contains(name)));
  const role = elements[0].role ? `[role="${CSS.escape(elements[0].role)}"]` : "";
  return buildSelector(elements[0], classes.slice(0, 3)) + role;
}

/**
 * Whether `group` is one of several that only lay out a single list: a row of a grid, a batch, or a day.
 * @param {Element} group
 * @param {string} recordSelector
 */
function isLayoutGroup(group, recordSelector) {
  const groups = listSimilarSiblings(group).filter((other) => other.querySelector(recordSelector));
  const isOwnTitle = (/** @type {Element | null} */ element) =>
    !!element?.matches(HEADINGS) && !LEXICON.DATE_GROUP_HEADING.test(readInlineText(element));
  const hasTitle = (/** @type {Element} */ other, /** @type {number} */ index) =>
    isOwnTitle(other.firstElementChild) || !!other.ariaLabel || (index > 0 && isOwnTitle(other.previousElementSibling));
  const inOrder = groups.toSorted((left, right) => (left.compareDocumentPosition(right) & 4 ? -1 : 1));
  return groups.length > 1 && !inOrder.some(hasTitle);
}

/**
 * Returns the element that holds all the records like `card`, and their selector relative to it.
 * @param {Element} card
 */
export function findCardRoot(card) {
  let root = getParent(card) ?? document.body;
  let path = buildCommonSelector(listSimilarSiblings(card));
  let [group, groupPath] = [root, path];
  for (let level = 0; level < 2 && group.parentElement && group !== document.body; level++) {
    const isLayout = isLayoutGroup(group, `:scope > ${groupPath}`);
    groupPath = `${buildCommonSelector(listSimilarSiblings(group))} > ${groupPath}`;
    group = group.parentElement;
    if (isLayout) [root, path] = [group, groupPath];
  }
  return { root, recordSelector: path };
}

/**
 * @param {Element} root
 * @param {string} recordSelector
 */
export const listCards = (root, recordSelector) =>
  recordSelector
    .split(" > ")
    .reduce(
      (parents, selector) => parents.flatMap(listChildElements).filter((child) => child.matches(selector)),
      [root],
    );
