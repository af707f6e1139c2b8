// Derives the locator of a field from its text in one record, and from the other records of the list.

import { getParent, isVisible } from "../base/dom.js";
import { collapseWhitespace } from "../base/text.js";
import { buildSelector, listClasses } from "./cards.js";
import {
  cutText,
  followPath,
  listChildElements,
  listLabels,
  querySelfAndAll,
  readDisplayedText,
  readOwnText,
} from "./values.js";

/** @import { FieldLocator, PathSegment } from "../../protocol.js" */

/** @typedef {{ element: Element, source: FieldLocator["source"], isWhole: boolean }} Occurrence */

/**
 * Returns where `container` shows `text`: as a whole text or a URL, or else as part of a text. Innermost elements only.
 * @param {Element} container
 * @param {string} text
 * @returns {Occurrence[]}
 */
export function findOccurrences(container, text) {
  const elements = querySelfAndAll(container, "*").filter(isVisible);
  /** @type {(source: Occurrence["source"], isWhole: boolean, test: (element: Element) => unknown) => Occurrence[]} */
  const select = (source, isWhole, test) =>
    elements
      .filter(test)
      .filter((element, _, all) => !all.some((other) => other !== element && element.contains(other)))
      .map((element) => ({ element, source, isWhole }));
  const url = /^[a-z]+:|^[/?#.]/i.test(text) ? URL.parse(text, location.href)?.href : "";
  const hasUrl = (/** @type {Element} */ element) =>
    (url && (element.href ?? element.src) === url) || element.getAttribute("href") === text;
  const searches = [
    () => select("text", true, (element) => readDisplayedText(element) === text),
    () => select("url", true, hasUrl),
    () => select("own_text", true, (element) => readOwnText(element) === text),
    () => select("text", false, (element) => readDisplayedText(element).includes(text)),
  ];
  return (
    searches
      .values()
      .map((search) => search())
      .find((matches) => matches.length) ?? []
  );
}

/**
 * Returns the segment that selects `element` among the children of its parent, and its counterparts in `otherParents`.
 * @param {Element} element
 * @param {Element[]} otherParents
 * @returns {PathSegment}
 */
function buildSegment(element, otherParents) {
  const siblings = listChildElements(getParent(element) ?? element);
  const otherChildren = otherParents.map(listChildElements);
  const tag = buildSelector(element, []);
  const countParents = (/** @type {(child: Element) => unknown} */ test) =>
    otherChildren.filter((children) => children.some(test)).length;
  const countClass = (/** @type {string} */ name) =>
    countParents((child) => child.matches(buildSelector(element, [name])));
  const sameTag = siblings.filter((sibling) => sibling.matches(tag));
  const ownClasses = listClasses(element);
  // A class that only says which value the element holds is replaced by another in the same position.
  const isStateClass = (/** @type {string} */ name) =>
    otherChildren.some((children) => {
      const counterparts = children.filter((child) => child.matches(tag));
      return counterparts.length === sameTag.length && !counterparts.some((child) => child.classList.contains(name));
    });
  const stableClasses = ownClasses.filter((name) => !isStateClass(name));
  const maxCount = Math.max(0, ...stableClasses.map(countClass));
  const isDistinctive = (/** @type {string} */ name) =>
    sameTag.some((sibling) => !sibling.classList.contains(name)) || sameTag.length === 1;
  const frequent = stableClasses.filter((name) => countClass(name) === maxCount && isDistinctive(name));
  const selector = buildSelector(element, (frequent.length ? frequent : stableClasses).slice(0, 3));
  const matches = siblings.filter((sibling) => sibling.matches(selector));
  const isConstant = (/** @type {string} */ label) => {
    const hasLabel = (/** @type {Element} */ child) => child.matches(selector) && listLabels(child).includes(label);
    const isMarkup = label.endsWith(":") || !!element.previousElementSibling?.matches("dt, th, label");
    return matches.filter(hasLabel).length === 1 && (isMarkup || 2 * countParents(hasLabel) > otherParents.length + 1);
  };
  const hasRivals =
    matches.length > 1 ||
    otherChildren.some((children) => children.filter((child) => child.matches(selector)).length > 1);
  return {
    selector,
    index: matches.indexOf(element),
    label: (hasRivals && listLabels(element).find(isConstant)) || "",
  };
}

/**
 * Returns the constant texts around `value` within `text`: the labels and punctuation that `otherTexts` have too.
 * @param {string} text
 * @param {string} value
 * @param {string[]} otherTexts
 */
function findAffixes(text, value, otherTexts) {
  const start = text.indexOf(value);
  const isConstant = (/** @type {string} */ token) =>
    !/\d/.test(token) && 2 * otherTexts.filter((other) => other.includes(token)).length >= otherTexts.length;
  const tokenize = (/** @type {string} */ part) => part.match(/[\p{L}\p{N}]+|[^\p{L}\p{N}]+/gu) ?? [];
  const listRuns = (/** @type {string} */ part) =>
    tokenize(part)
      .map((token) => (isConstant(token) ? token : "\n"))
      .join("")
      .split("\n");
  const runs = listRuns(text.slice(0, start));
  const prefixes = runs.filter((run, index) => run.trim() || (run && index === runs.length - 1));
  const suffix = listRuns(text.slice(start + value.length))[0];
  const candidates = [prefixes, runs.filter(Boolean), [text.slice(0, start)].filter(Boolean)];
  const working = candidates.find((candidate) => cutText(text, candidate, suffix) === value);
  return working ? { prefixes: working, suffix } : null;
}

/**
 * Returns the part of a field's locator that applies within `container`, or null if the value cannot be delimited.
 * @param {Element} container A cell or a card.
 * @param {Occurrence} occurrence
 * @param {string} value
 * @param {Element[]} otherContainers The same cell or card in other records.
 */
export function buildValueLocator(container, { element, source, isWhole }, value, otherContainers) {
  /** @type {PathSegment[]} */
  const path = [];
  const isWholeContainer = source === "text" && readDisplayedText(container) === readDisplayedText(element);
  const lineage = [];
  for (let part = element; !isWholeContainer && part !== container; part = getParent(part) ?? container)
    lineage.unshift(part);
  let others = otherContainers;
  for (const part of lineage) {
    const segment = buildSegment(part, others);
    path.push(segment);
    others = others.flatMap((other) => followPath(other, [segment]) ?? []);
  }
  const otherTexts = others.map(readDisplayedText);
  const affixes = isWhole
    ? { prefixes: [], suffix: "" }
    : findAffixes(readDisplayedText(element), collapseWhitespace(value), otherTexts);
  return affixes && { path, source, ...affixes, is_required: others.length === otherContainers.length };
}
