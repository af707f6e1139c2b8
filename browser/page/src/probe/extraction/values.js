// Reads the value of a field from a cell or a card.

import { getChildren, getShadowRoot, isElement, isText, isVisible, queryAll } from "../base/dom.js";
import { collapseWhitespace } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import { getFieldKind, isSecretKind, isToggleKind, readValue } from "../elements/field_values.js";
import { isShown } from "../elements/roles.js";
import { FIELDS } from "../elements/selectors.js";

/** @import { FieldLocator, PathSegment } from "../../protocol.js" */

const MAX_VALUE_LENGTH = 100_000;

/** @param {Element} element */
export const listChildElements = (element) =>
  getShadowRoot(element) || element.localName === "slot"
    ? getChildren(element).filter(isElement)
    : [...element.children];

/**
 * Returns `element` and its descendants that match `selector`.
 * @param {Element} element
 * @param {string} selector
 */
export const querySelfAndAll = (element, selector) => [
  ...(element.matches(selector) ? [element] : []),
  ...queryAll(selector, element),
];

/**
 * Returns the displayed text. An element with none shows the value of its field, or the name of its icon.
 * @param {Element} element
 */
export function readDisplayedText(element) {
  const text = readInlineText(element, MAX_VALUE_LENGTH);
  if (text) return text;
  const field = querySelfAndAll(element, `${FIELDS}, [role=checkbox], [role=switch]`).find(isShown);
  const kind = field && getFieldKind(field);
  if (field && kind) return isSecretKind(kind) ? "" : collapseWhitespace(readValue(field, kind) ?? "");
  const icon = querySelfAndAll(element, "img[alt], [role=img][aria-label]").find(isVisible);
  return collapseWhitespace(icon?.alt ?? icon?.ariaLabel ?? "");
}

/**
 * Whether `element` shows data, and not only a checkbox or an icon.
 * @param {Element} element
 */
export const hasData = (element) =>
  !!readInlineText(element, 10) ||
  queryAll(FIELDS, element).some((field) => !isToggleKind(getFieldKind(field)) && !!field.value);

/** @param {Element} element */
export const readOwnText = (element) =>
  collapseWhitespace(
    getChildren(element)
      .filter(isText)
      .map((node) => node.data)
      .join(" "),
  );

/**
 * Returns the texts that may label `element`: that of the element before it, and its own start up to a colon.
 * A time is no label, although every record may show the same one.
 * @param {Element} element
 */
export function listLabels(element) {
  const sibling = element.previousElementSibling;
  const text = readInlineText(element, 60);
  const firstChild = element.childElementCount > 1 ? element.firstElementChild : null;
  return [
    text.match(/^[^:\d]+:/)?.[0] ?? "",
    firstChild ? readInlineText(firstChild, 60) : "",
    sibling && !sibling.matches("time, [datetime]") ? readInlineText(sibling, 60) : "",
  ].filter(Boolean);
}

/**
 * @param {Element | undefined} start
 * @param {PathSegment[]} path
 */
export const followPath = (start, path) =>
  path.reduce((element, { selector, index, label }) => {
    const children = element ? listChildElements(element).filter((child) => child.matches(selector)) : [];
    return label ? children.find((child) => listLabels(child).includes(label)) : children[index];
  }, start);

/**
 * @param {string} text
 * @param {string[]} prefixes
 * @param {string} suffix
 */
export function cutText(text, prefixes, suffix) {
  let start = 0;
  for (const prefix of prefixes) {
    const index = text.indexOf(prefix, start);
    if (index < 0) return "";
    start = index + prefix.length;
  }
  const end = suffix ? text.indexOf(suffix, start) : -1;
  return text.slice(start, end < 0 ? undefined : end).trim();
}

/**
 * @param {Element | undefined} container A cell or a card.
 * @param {FieldLocator} field
 */
export function readFieldValue(container, field) {
  const element = followPath(container, field.path);
  if (!element || !isVisible(element)) return "";
  if (field.source === "url") return element.href ?? element.src ?? "";
  const text = field.source === "own_text" ? readOwnText(element) : readDisplayedText(element);
  return cutText(text, field.prefixes, field.suffix);
}
