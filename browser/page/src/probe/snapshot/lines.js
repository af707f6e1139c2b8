// Converts items to the lines of a snapshot. Computing a name is expensive, so only the returned items get one.

import { getAria, withCaches } from "../base/aria.js";
import { getAttribute, hasShadowRoots, isScrollable } from "../base/dom.js";
import { startObserving } from "../base/mutations.js";
import { collapseWhitespace, compact, takeFirst, takeMatching } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import {
  getCheckedState,
  getFieldKind,
  getOptionLabel,
  isSecretKind,
  isToggleKind,
  readValue,
} from "../elements/field_values.js";
import { getFrameId } from "../elements/frames.js";
import { findCoverInViewport } from "../elements/hit_test.js";
import { computeIdentity } from "../elements/identity.js";
import { getName } from "../elements/names.js";
import { assignNumber, resolveNumber } from "../elements/refs.js";
import { getRole, isClickable, isControl, isDisabled, isReadOnly } from "../elements/roles.js";
import { CONTROL_ROLES } from "../elements/selectors.js";
import { readColumnHeading } from "../elements/target.js";
import { readShownValue } from "../widgets/values.js";
import { isRowRole, walkPage, walkTree } from "./tree_walker.js";

/** @import { LineData, ObstacleData, ProbeApi } from "../../protocol.js" */
/** @import { FieldKind } from "../elements/field_values.js" */
/** @import { Item, PruneTest } from "./tree_walker.js" */

const GENERATED_NAME = /^(css|sc|jss|emotion|svelte|ng)-|^(?=.*\d)[a-z\d_]{6,}$/i;
const MAX_OPTION_COUNT = 1000;
const MAX_OPTIONS_LENGTH = 300;

/**
 * @param {Element} element
 * @param {string} role
 * @param {FieldKind} fieldKind
 */
function listStates(element, role, fieldKind) {
  const states = [];
  const { getAriaPressed, getAriaExpanded, getAriaSelected, isElementInert } = getAria();
  const checkedState = isToggleKind(fieldKind) && getCheckedState(element);
  if (checkedState === "true") states.push("checked");
  if (checkedState === "mixed") states.push("mixed");
  if (getAriaPressed(element)) states.push("pressed");
  const declaredState = element.ariaExpanded && element.ariaExpanded === "true";
  const isExpanded =
    element.localName === "summary" ? element.parentElement?.open : (getAriaExpanded(element) ?? declaredState);
  if (typeof isExpanded === "boolean" && fieldKind !== "select") states.push(isExpanded ? "expanded" : "collapsed");
  if (getAriaSelected(element)) states.push("selected");
  if (isDisabled(element)) states.push("disabled");
  if (fieldKind && isReadOnly(element)) states.push("readonly");
  if (element.ariaInvalid === "true") states.push("invalid");
  if (fieldKind === "password" || fieldKind === "file") states.push(fieldKind);
  if (fieldKind === "password" && element.value) states.push("filled");
  if (fieldKind === "stepped" && role !== "slider") states.push(element.type ?? "");
  if (fieldKind === "list") states.push("multiple");
  if (CONTROL_ROLES.has(role) && isElementInert(element)) states.push("inert");
  return states;
}

/** @param {Item} item */
function getItemLabel(item) {
  const { element, role } = item;
  if (isRowRole(role)) item.text ??= readInlineText(element, 600, isControl);
  item.text ??= role === "scrollable" ? "" : getName(element, item.isDetail ? "text" : role);
  return item.text;
}

/**
 * Returns the value of an element that is not a field.
 * @param {Element} element
 * @param {string} role
 */
function readDisplayedValue(element, role) {
  return role === "progressbar" ? String(element.ariaValueNow ?? element.value ?? "") : "";
}

/**
 * Returns the identifiers in the markup of a control that has no name. Those of its icon are the most informative.
 * @param {Element} element
 */
function buildHint(element) {
  const icon = element.querySelector("i, svg, img, [class*=icon i]");
  const listTokens = (/** @type {Element} */ part) => [
    part.dataset?.testid,
    part.dataset?.icon,
    part.id,
    getAttribute(part, "name"),
    ...part.classList,
  ];
  const path = element.localName === "a" && getAttribute(element, "href").length > 1 && element.pathname;
  const tokens = compact([path, ...compact([icon, element, element.firstElementChild]).flatMap(listTokens)]);
  return tokens
    .filter((token) => !GENERATED_NAME.test(token) && !tokens.some((other) => other.startsWith(`${token}-`)))
    .join(" ")
    .slice(0, 60);
}

/**
 * Returns the first labels, which show what a select is for. A snapshot of the select itself lists all.
 * @param {ArrayLike<HTMLOptionElement>} options
 */
function listFirstOptions(options) {
  let remainingLength = MAX_OPTIONS_LENGTH;
  const labels = takeFirst(options, 20).map((option) => getOptionLabel(option).slice(0, 80));
  return labels.filter((label) => {
    remainingLength -= label.length;
    return remainingLength >= 0;
  });
}

/**
 * Text and rows get a number only with `numbersText`, because most of those are never used.
 * @param {Item} item
 * @param {number} depth
 * @param {{ numbersText?: boolean }} [options]
 */
function buildLine(item, depth, { numbersText = false } = {}) {
  const { element, role } = item;
  const name = getItemLabel(item).slice(0, 2000);
  /** @type {LineData} */
  const line = { depth, role, name };
  if (element.matches("[role=gridcell], [role=grid] td, [role=treegrid] td")) line.column = readColumnHeading(element);
  if (role === "text" || isRowRole(role) || item.isDetail) {
    const expandedState = role === "row" && element.ariaExpanded;
    if (expandedState) line.states = [expandedState === "true" ? "expanded" : "collapsed"];
    if (numbersText || expandedState || (role !== "text" && isClickable(element))) line.number = assignNumber(element);
    return line;
  }
  if (!item.isContainer || name || /dialog|scrollable|table|grid|listbox/.test(role) || isScrollable(element)) {
    line.number = assignNumber(element, role === "scrollable" ? undefined : computeIdentity(element, role, name));
  }
  const fieldKind = getFieldKind(element, role);
  line.states = listStates(element, role, fieldKind);
  const value = fieldKind || role === "combobox" ? readShownValue(element) : readDisplayedValue(element, role);
  if (value && value !== "[]" && value !== name && !isToggleKind(fieldKind) && !isSecretKind(fieldKind))
    line.value = value.slice(0, 500);
  if (element.options) {
    line.options = listFirstOptions(element.options);
    line.omitted_option_count = element.options.length - line.options.length;
  }
  if (role === "link" && /^https?:/.test(element.href ?? "") && !getAttribute(element, "href").startsWith("#"))
    line.url = element.href;
  if (role === "iframe") line.frame = getFrameId(element);
  if (CONTROL_ROLES.has(role) || role === "clickable") {
    if (!name) line.hint = buildHint(element);
    const cover = findCoverInViewport(element);
    if (cover) line.cover_number = assignNumber(cover);
  }
  return line;
}

/**
 * Returns a `covered` obstacle with the lines of `cover` and its controls, one of which usually dismisses it.
 * @param {Element} cover
 * @returns {ObstacleData}
 */
export function describeCover(cover) {
  const role = getRole(cover);
  /** @type {LineData} */
  const heading = {
    depth: 0,
    role: role === "text" ? "cover" : role,
    name: getName(cover) || readInlineText(cover),
    number: assignNumber(cover),
  };
  if (!heading.name) heading.hint = (cover.id || getAttribute(cover, "class") || cover.localName).slice(0, 50);
  const controls = takeMatching(
    walkTree(cover),
    8,
    (item) => item.element !== cover && (CONTROL_ROLES.has(item.role) || item.role === "clickable"),
  );
  return { problem: "covered", cover: [heading, ...controls.map((item) => buildLine(item, 1))] };
}

/** @param {Item} item */
const isDecorativeImage = (item) => item.role === "img" && !getItemLabel(item) && !isClickable(item.element);

/** @param {LineData} data */
const estimateLength = ({ depth = 0, role, name, value = "", options = [] }) =>
  14 + 2 * depth + `${role}${name}${value}${options}`.length;

/**
 * Whether `textLine` only repeats the name or the value of the adjacent field or group.
 * @param {LineData | undefined} textLine
 * @param {LineData | undefined} namedLine
 */
const isRedundantCaption = (textLine, namedLine) =>
  textLine?.role === "text" &&
  !textLine.number &&
  !!namedLine &&
  [namedLine.name, namedLine.value].includes(textLine.name) &&
  (textLine.name ?? "").length < 50 &&
  /box|radio|switch|slider|spinbutton|group/.test(namedLine.role);

/**
 * Converts `items` to lines until `maxCharacters` are used. A container gets a line only if it has a label or content.
 * `nextIndex` is the index of the first item that did not fit.
 * @param {Iterable<Item>} items
 * @param {{ maxCharacters: number, startIndex?: number, numbersText?: boolean }} options
 */
export function buildLines(items, { maxCharacters, startIndex = 0, numbersText = false }) {
  /** @type {LineData[]} */
  const lines = [];
  /** @type {Map<Item, number>} */
  const depths = new Map();
  let remainingCharacters = maxCharacters;
  let index = -1;

  /**
   * Adds the lines of `item` and of its ancestors, once each, and returns its depth.
   * @param {Item | null} item
   * @returns {number}
   */
  function addItem(item) {
    if (!item) return -1;
    const knownDepth = depths.get(item);
    if (knownDepth !== undefined) return knownDepth;
    const parentDepth = addItem(item.parent);
    const isTransparent = /^(row|group|tabpanel|form|region)$/.test(item.role) && !getItemLabel(item);
    const depth = isTransparent ? parentDepth : parentDepth + 1;
    depths.set(item, depth);
    if (isTransparent) return depth;
    const line = buildLine(item, depth, { numbersText });
    if (isRedundantCaption(line, lines.at(-1))) return depth;
    line.index = isRedundantCaption(lines.at(-1), line) ? lines.pop()?.index : index;
    lines.push(line);
    remainingCharacters -= estimateLength(line);
    return depth;
  }

  for (const item of items) {
    if (
      ++index < startIndex ||
      isDecorativeImage(item) ||
      (item.isDetail && !numbersText) ||
      (item.isContainer && !item.isMatch && !item.element.ariaLabel)
    )
      continue;
    if (remainingCharacters < 0) return { lines, nextIndex: index };
    addItem(item);
  }
  return { lines, nextIndex: null };
}

/**
 * Yields the items that show `text`, with the contents of a matching row or dialog. The server searches frames.
 * @param {(isPruned: PruneTest) => Iterable<Item>} walk
 * @param {string} text
 */
function* findItemsWithText(walk, text) {
  const query = collapseWhitespace(text).toLowerCase();
  const queryWords = query.split(" ").filter((word) => word !== "|");
  const containsQuery = (/** @type {string | null} */ value) => !!value?.toLowerCase().includes(query);
  const joinLabels = (/** @type {Element} */ element) =>
    [element.ariaLabel, element.title, element.alt, element.value, element.placeholder].join(" ");
  const isUnrelatedRow = (/** @type {Element} */ element) => {
    if ((element.localName !== "tr" && element.localName !== "li") || hasShadowRoots()) return false;
    if (element.querySelector("iframe, [aria-labelledby]")) return false;
    const labels = [element, ...element.querySelectorAll("[aria-label], [title], [alt], input, textarea")].map(
      joinLabels,
    );
    const rowText = `${element.textContent} ${labels}`.toLowerCase();
    return !queryWords.every((word) => rowText.includes(word));
  };
  for (const item of walk(isUnrelatedRow)) {
    const { element, role, parent } = item;
    item.isMatch =
      parent?.includesChildren ||
      containsQuery(getItemLabel(item)) ||
      (role !== "text" && !isSecretKind(getFieldKind(element)) && containsQuery(readValue(element))) ||
      [...(element.options ?? [])].some((option) => containsQuery(option.label)) ||
      (isRowRole(role) && containsQuery(readInlineText(element, 600)));
    item.includesChildren =
      item.isMatch && (isRowRole(role) || parent?.includesChildren || /dialog|menu$|listbox/.test(role));
    if (item.isMatch || role === "iframe") yield item;
  }
}

/** @type {ProbeApi["takeSnapshot"]} */
export const takeSnapshot = (number, searchText, maxCharacters, startIndex) =>
  withCaches(() => {
    startObserving();
    const root = number ? resolveNumber(number, { allowsTextChange: true }).element : null;
    if (number && !root) return { problem: "stale" };
    const walk = (/** @type {PruneTest | undefined} */ isPruned) =>
      root ? walkTree(root, isPruned) : walkPage(isPruned);
    const items = searchText ? findItemsWithText(walk, searchText) : walk(undefined);
    const { lines, nextIndex } = buildLines(items, {
      maxCharacters,
      startIndex,
      numbersText: !!(searchText || number),
    });
    if (root?.options) {
      lines[0].options = [...root.options].slice(0, MAX_OPTION_COUNT).map(getOptionLabel);
      lines[0].omitted_option_count = Math.max(0, root.options.length - MAX_OPTION_COUNT);
    }
    return { lines, next_index: nextIndex, url: location.href, title: document.title.slice(0, 200) };
  });
