// Finds the elements that may be a recorded target. This narrows the page down, and the server decides what matches.

import { withCaches } from "../base/aria.js";
import { prefetchResult } from "../base/channel.js";
import {
  discoverShadowRoots,
  findClosest,
  getAttribute,
  getRoot,
  hasShadowRoots,
  isText,
  queryAll,
} from "../base/dom.js";
import { startObserving } from "../base/mutations.js";
import { collapseWhitespace, compact, escapePattern, normalizeColumnHeading } from "../base/text.js";
import { isNativeToggle } from "../elements/field_values.js";
import { listLayoutAnimations } from "../elements/hit_test.js";
import { isAtListEnd } from "../elements/lists.js";
import { isInMarkedRecord } from "../elements/marked_record.js";
import { getName, getRawLabel } from "../elements/names.js";
import { getRole, getSemanticRole, isPlainRole, isShown } from "../elements/roles.js";
import { matchesRowTexts } from "../elements/row_matching.js";
import { findOwnRow, findRow, readCells, readContextTexts } from "../elements/rows.js";
import { CONTAINER_ROLES, CONTROL_ROLES, CONTROLS, FIELDS, ROWS } from "../elements/selectors.js";
import { describeElement } from "../elements/target.js";
import { getPageState } from "./page_state.js";
import { isFullyInView, measureFraming } from "./screenshot_masks.js";
import { walkPage } from "./tree_walker.js";

/** @import { ProbeApi, SearchQuery, SearchResult, TargetData } from "../../protocol.js" */
/** @import { PruneTest } from "./tree_walker.js" */

const MAX_CANDIDATE_COUNT = 250;
/**
 * The tags that have each role implicitly.
 * @type {Record<string, string | undefined>}
 */
const TAGS_BY_ROLE = {
  button: "button, input, summary",
  link: "a, area",
  heading: "h1, h2, h3, h4, h5, h6",
  textbox: "input, textarea, [contenteditable], body",
  combobox: "input, select",
  listbox: "select",
  option: "option",
  row: "tr",
  checkbox: "input",
  radio: "input",
  searchbox: "input",
  slider: "input",
  spinbutton: "input",
};

/** @param {PruneTest} [isPruned] */
const listItemElements = (isPruned) => [...new Set(walkPage(isPruned).map((item) => item.element))];

/**
 * Returns the elements with `role`, skipping table rows that lack `rowHint` and controls that fail `mayMatch`.
 * @param {string} role
 * @param {string} rowHint
 * @param {(element: Element) => unknown} mayMatch
 */
function findByRole(role, rowHint, mayMatch) {
  const isOtherRow = (/** @type {Element | null} */ row) =>
    rowHint && row?.localName === "tr" && !hasShadowRoots() && !row.textContent.includes(rowHint);
  if (TAGS_BY_ROLE[role] || CONTROL_ROLES.has(role)) {
    return queryAll(`${TAGS_BY_ROLE[role] ?? "slot"}, [role~=${role}]`).filter(
      (element) =>
        mayMatch(element) && !(rowHint && isOtherRow(element.closest("tr"))) && getSemanticRole(element) === role,
    );
  }
  return listItemElements(isOtherRow).filter((element) =>
    isPlainRole(role) ? isPlainRole(getRole(element)) : getRole(element) === role,
  );
}

/**
 * Returns a text that the element's name must contain, or "": that of a plain button or link, or of a field's label.
 * @param {Element} element
 */
function readNamePart(element) {
  if (element.ariaLabel || element.hasAttribute("aria-labelledby")) return "";
  if (element.labels?.length) {
    const isField = element.matches(FIELDS) && !/button|submit|reset|image|file/.test(element.type ?? "");
    const nodes = isField ? [...element.labels[0].childNodes] : [];
    return nodes.find((node) => isText(node) && node.data.trim())?.textContent ?? "";
  }
  return /^(a|button)$/.test(element.localName) && !element.firstElementChild ? element.textContent : "";
}

/**
 * This is faster than computing the name.
 * @param {Element} element
 * @param {string} name
 */
const mayHaveName = (element, name) => name.includes(collapseWhitespace(readNamePart(element)).slice(0, 50));

/**
 * Returns the elements that match `query`: at most the first 20 and the last 20.
 * @param {SearchQuery} query
 */
export function findMatches(query) {
  const { role, exact_name: exactName, columns, list_end: listEnd } = query;
  const [namePattern, ...rowPatterns] = [query.name, ...query.row].map(
    (source) => new RegExp(`^(?:${source})$`, query.ignores_case ? "i" : ""),
  );
  const matchesRow = (/** @type {Element | null} */ row, /** @type {Element | null} */ element) =>
    !!row && matchesRowTexts(readContextTexts(row, element), rowPatterns, columns, () => readCells(row, element));
  const isMatch = (/** @type {Element} */ element) =>
    (!query.in_marked_record || isInMarkedRecord(element)) &&
    isShown(element) &&
    namePattern.test(getName(element)) &&
    (!rowPatterns.length || matchesRow(findRow(element), element)) &&
    (!listEnd ||
      isAtListEnd(
        element,
        listEnd,
        query.filler_row_hashes ?? [],
        (row) => !rowPatterns.length || matchesRow(row, null),
      ));
  const matches = findByRole(role, query.row_hint, (element) => !exactName || mayHaveName(element, exactName)).filter(
    isMatch,
  );
  const kept = listEnd && matches.length > 40 ? matches.filter(findOwnRow) : matches;
  return kept.length > 40 ? [...kept.slice(0, 20), ...kept.slice(-20)] : kept;
}

/**
 * A label names only the first field that it contains, refers to or precedes. Returns the copies under that name.
 * @param {Element} field
 * @returns {TargetData[]}
 */
function describeFieldCopies(field) {
  if (!field.matches(FIELDS) || isNativeToggle(field)) return [];
  const keyAttribute = field.id ? "id" : "name";
  const key = field[keyAttribute];
  const label = field.closest("label");
  const selector = (field.labels?.length || label) && key && `${field.localName}[${keyAttribute}="${CSS.escape(key)}"]`;
  const candidates = selector ? [...getRoot(field).querySelectorAll(selector)] : compact([field.nextElementSibling]);
  const isSimilar = (/** @type {Element} */ other) =>
    other.localName === field.localName &&
    other.type === field.type &&
    other.name === field.name &&
    other.className === field.className;
  const isInSameGroup = (/** @type {Element} */ other) =>
    other.form === field.form && isShown(other) && findRow(other) === findRow(field);
  const isUnlabeled = (/** @type {Element} */ other) =>
    !other.labels?.length && getName(other) !== getName(field) && (selector || !getName(other));
  const sharesLabel = (/** @type {Element} */ other) => label?.contains(other) && getName(other) !== getName(field);
  return candidates
    .filter((other) => isSimilar(other) && (isUnlabeled(other) || sharesLabel(other)) && isInSameGroup(other))
    .map((copy) => ({ ...describeElement(copy), name: getName(field) }));
}

/**
 * @param {SearchQuery} query
 * @returns {SearchResult}
 */
export const searchElements = (query) =>
  withCaches(() => {
    startObserving();
    let matches = findMatches(query);
    if (!matches.length && discoverShadowRoots()) matches = findMatches(query);
    const targets = [...matches.map(describeElement), ...matches.slice(0, 1).flatMap(describeFieldCopies)];
    if (
      query.prefetches_framing &&
      matches.length === 1 &&
      !listLayoutAnimations(matches[0]).length &&
      isFullyInView(matches[0])
    ) {
      prefetchResult("prepareScreenshot", [targets[0].number, false], measureFraming(matches[0]));
    }
    return { targets, page: window === top || matches.length ? getPageState() : null };
  });

/**
 * Returns the result of `read`, and prefetches the search with which the next step of a replay begins.
 * @template T
 * @param {SearchQuery | null} nextQuery
 * @param {() => T} read
 */
export const withPrefetchedSearch = (nextQuery, read) =>
  withCaches(() => {
    const result = read();
    if (nextQuery && window === top) prefetchResult("searchElements", [nextQuery], searchElements(nextQuery));
    return result;
  });

/**
 * Describes `element`, and the other elements that a search for it would return.
 * @param {Element} element
 */
export function describeWithDuplicates(element) {
  const target = describeElement(element);
  const { role, name = "", row = [], columns = [] } = target;
  const keyTexts = row.slice(0, target.row_key_length);
  const rowHint = keyTexts
    .join(" ")
    .split(" ")
    .reduce((best, word) => (/\d/.test(word) || !best ? word : best), "");
  const matches = findMatches({
    role,
    name: escapePattern(name),
    exact_name: name,
    row: keyTexts.map(escapePattern),
    columns: columns.map(normalizeColumnHeading),
    row_hint: rowHint,
  });
  return {
    target,
    twins: [...matches.filter((other) => other !== element).map(describeElement), ...describeFieldCopies(element)],
  };
}

function listControlCandidates() {
  const elements =
    queryAll("*").length > 5000
      ? queryAll(CONTROLS).filter(isShown)
      : listItemElements().filter((element) => !CONTAINER_ROLES.has(getSemanticRole(element)) || element.options);
  return elements.filter(
    (element) => element.options || CONTROL_ROLES.has(getRole(element)) || getRole(element) === "clickable",
  );
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {string[]} words
 */
function scoreCandidate(element, role, words) {
  const row = findClosest(element, ROWS);
  const text =
    `${getRawLabel(element)} ${getAttribute(element, "title")} ${row?.textContent.slice(0, 500)}`.toLowerCase();
  return (
    Number(getSemanticRole(element) === role) + Number(!row) + 2 * words.filter((word) => text.includes(word)).length
  );
}

/** @type {ProbeApi["listCandidates"]} */
export const listCandidates = (role, words) =>
  withCaches(() => {
    const elements = CONTROL_ROLES.has(role) ? listControlCandidates() : listItemElements();
    if (elements.length <= MAX_CANDIDATE_COUNT) return elements.map(describeElement);
    return elements
      .map((element) => ({ element, score: scoreCandidate(element, role, words) }))
      .sort((left, right) => right.score - left.score)
      .slice(0, MAX_CANDIDATE_COUNT)
      .map(({ element }) => describeElement(element));
  });
