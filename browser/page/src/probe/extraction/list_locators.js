// Describes the list around an element, and finds that list again.

import { discoverShadowRoots, isVisible, isWithin, queryAll } from "../base/dom.js";
import { collapseWhitespace, compact } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import { getSectionName } from "../elements/names.js";
import { resolveNumber } from "../elements/refs.js";
import { TABLES } from "../elements/selectors.js";
import { buildSelector, findCard, findCardRoot, listCards, listCardsWithin, listClasses } from "./cards.js";
import { buildValueLocator, findOccurrences } from "./field_locators.js";
import { describeNextControl } from "./pagers.js";
import { findBodyTable, findOwnTable, getColumnKey, readTable, sweepColumns } from "./tables.js";
import { hasData } from "./values.js";

/** @import { FieldLocator, ListDescription, ListLocator, ProbeApi } from "../../protocol.js" */
/** @import { ListRecord } from "./tables.js" */

/** @typedef {[name: string, text: string][]} Examples */
/** @typedef {Pick<ListLocator, "is_table" | "root_selector" | "record_selector" | "headings">} Structure */

const MAX_SAMPLE_COUNT = 30;
/** @type {Omit<FieldLocator, "name">} */
const WHOLE_TEXT = { column: "", path: [], source: "text", prefixes: [], suffix: "", is_required: false };

/** @param {Element} root */
export function readListTitle(root) {
  const caption = root.querySelector(":scope > caption, :scope > :is(h1, h2, h3, h4):first-child");
  return root.ariaLabel || (caption && readInlineText(caption, 80)) || getSectionName(root);
}

/** @param {string} title */
const getTitleKey = (title) => title.replace(/[^\p{L}]/gu, "").toLowerCase();

/**
 * Returns the visible lists that have `structure`. For tables, those with the most of its headings.
 * @param {Structure} structure
 */
function listSimilarRoots(structure) {
  if (!structure.is_table) {
    const roots = queryAll(structure.root_selector).filter(isVisible);
    const filled = roots.filter((root) => listCards(root, structure.record_selector).length);
    return /[#.]/.test(structure.root_selector) && !/[.[]/.test(structure.record_selector) ? roots : filled;
  }
  const expectedKeys = new Set(structure.headings.map(getColumnKey));
  const tables = compact(queryAll(TABLES).filter(isVisible).map(findOwnTable)).map(findBodyTable);
  const scores = new Map(
    tables.map((table) => {
      const keys = new Set(compact(readTable(table).headings).map(getColumnKey));
      const sharedCount = keys.intersection(expectedKeys).size;
      const isPartlyRendered = table.hasAttribute("aria-colcount") && sharedCount === keys.size;
      return [table, isPartlyRendered || 2 * sharedCount >= expectedKeys.size ? sharedCount : 0];
    }),
  );
  const bestScore = Math.max(1, ...scores.values());
  return [...scores.keys()].filter((table) => scores.get(table) === bestScore);
}

/**
 * Returns the root of the list that `locator` describes, and the other lists of its structure.
 * @param {ListLocator} locator
 */
export function findListRoot(locator) {
  let similar = listSimilarRoots(locator);
  if (!similar.length && discoverShadowRoots()) similar = listSimilarRoots(locator);
  const titled = similar.filter((root) => getTitleKey(readListTitle(root)) === getTitleKey(locator.title));
  const candidates = titled.length || locator.requires_title ? titled : similar;
  const root = candidates.length === locator.similar_count ? candidates[locator.similar_index] : null;
  return { root, isAmbiguous: !root && candidates.length > 0, otherRoots: similar.filter((other) => other !== root) };
}

/**
 * @param {Element} root
 * @param {Structure} structure
 * @returns {ListLocator}
 */
function buildListLocator(root, structure) {
  const title = readListTitle(root);
  const similar = listSimilarRoots(structure);
  const titled = similar.filter((other) => getTitleKey(readListTitle(other)) === getTitleKey(title));
  return {
    ...structure,
    title,
    similar_count: Math.max(titled.length, 1),
    similar_index: Math.max(titled.indexOf(root), 0),
    requires_title: titled.length < similar.length,
  };
}

/**
 * Returns the locators of `examples` in `record`, or the name of one that it does not show.
 * @param {Examples} examples
 * @param {ListRecord} record
 * @param {ListRecord[]} records
 * @param {(string | undefined)[]} headings Empty for cards.
 * @returns {FieldLocator[] | string}
 */
function locateFields(examples, record, records, headings) {
  const listContainers = (/** @type {ListRecord} */ { elements, getCells }) => getCells?.() ?? elements;
  const samples = records.filter((other) => other !== record).slice(0, MAX_SAMPLE_COUNT);
  const sampledContainers = samples.map(listContainers);
  const usedElements = new Set();
  /** @type {FieldLocator[]} */
  const fields = [];
  for (const [name, text] of examples) {
    const candidates = listContainers(record).flatMap((container, index) =>
      container ? findOccurrences(container, text).map((occurrence) => ({ container, index, occurrence })) : [],
    );
    const nameKey = getColumnKey(name);
    const rank = (/** @type {(typeof candidates)[number]} */ { index, occurrence }) =>
      4 * Number(occurrence.isWhole) +
      2 * Number(getColumnKey(headings[index] ?? getClassText(occurrence.element)).includes(nameKey)) +
      Number(!usedElements.has(occurrence.element));
    const [best] = text ? candidates.toSorted((left, right) => rank(right) - rank(left)) : [];
    const heading = [text, name]
      .map(getColumnKey)
      .flatMap((key) => headings.filter((h) => h && getColumnKey(h) === key));
    const others = sampledContainers.flatMap((containers) => containers[best?.index] ?? []);
    const locator = best && buildValueLocator(best.container, best.occurrence, text, others);
    if (locator) {
      usedElements.add(best.occurrence.element);
      const column = headings[best.index] ?? "";
      fields.push({ name, column, ...locator, is_required: locator.is_required && !column });
    } else if (heading[0] && (!text || getColumnKey(heading[0]) === getColumnKey(text))) {
      fields.push({ ...WHOLE_TEXT, name, column: heading[0] });
    } else return name;
  }
  return fields;
}

/** @param {Element} element */
const getClassText = (element) => `${element.getAttribute("class")} ${element.previousElementSibling?.textContent}`;

/**
 * Returns the locators of `examples` in the record around `element`, or else in the first that shows all of them.
 * @param {Element} element
 * @param {Examples} examples
 * @param {ListRecord[]} records
 * @param {(string | undefined)[]} headings
 */
function locateFieldsInList(element, examples, records, headings) {
  const ownRecord = records.find(({ elements }) => elements.some((part) => isWithin(element, part)));
  const countTexts = (/** @type {ListRecord} */ { elements }) => {
    const text = elements.map((part) => readInlineText(part, 5000)).join(" ");
    return examples.filter(([, example]) => text.includes(example)).length;
  };
  const ranked = Map.groupBy(records.slice(0, 500), countTexts);
  const candidates = ownRecord ? [ownRecord] : (ranked.get(Math.max(...ranked.keys())) ?? [{ elements: [] }]);
  const results = candidates.slice(0, 50).map((record) => locateFields(examples, record, records, headings));
  return results.find(Array.isArray) ?? results[0];
}

/**
 * @param {Element} table
 * @param {Element} element
 * @param {Examples} examples
 */
async function describeTable(table, element, examples) {
  /** @type {Set<string>} */
  const allHeadings = new Set();
  /** @type {FieldLocator[]} */
  const columns = [];
  const view = readTable(table);
  const fields = examples.length ? locateFieldsInList(element, examples, view.listRecords(), view.headings) : columns;
  await sweepColumns(table, () => {
    const { headings, listRecords } = readTable(table);
    const samples = listRecords().slice(0, MAX_SAMPLE_COUNT);
    const hasValues = (/** @type {number} */ index) =>
      samples.flatMap((record) => record.getCells?.()[index] ?? []).some(hasData);
    for (const [index, heading] of headings.entries()) {
      if (!heading || allHeadings.has(heading) || (heading === `column ${index + 1}` && !hasValues(index))) continue;
      allHeadings.add(heading);
      columns.push({ ...WHOLE_TEXT, name: heading, column: heading });
    }
  });
  const structure = { is_table: true, root_selector: "", record_selector: "", headings: [...allHeadings] };
  return { root: table, structure, fields };
}

/**
 * @param {Element} element
 * @param {Examples} examples
 */
function describeCards(element, examples) {
  const showsAll = (/** @type {Element} */ candidate) =>
    candidate.textContent.length < 20_000 && examples.every(([, text]) => findOccurrences(candidate, text).length);
  const within = listCardsWithin(element);
  const card =
    within.find(showsAll) ??
    (within.length && !showsAll(element) ? within[0] : (findCard(element, showsAll) ?? findCard(element, () => true)));
  if (!card) return null;
  const { root, recordSelector } = findCardRoot(card);
  const records = listCards(root, recordSelector).map((part) => ({ elements: [part] }));
  const hasStableId = root.id && !/\d|^[:«]/.test(root.id);
  const structure = {
    is_table: false,
    root_selector: hasStableId ? `#${CSS.escape(root.id)}` : buildSelector(root, listClasses(root).slice(0, 1)),
    record_selector: recordSelector,
    headings: [],
  };
  const fields = examples.length ? locateFieldsInList(card, examples, records, []) : [{ ...WHOLE_TEXT, name: "text" }];
  return { root, structure, fields };
}

/** @type {ProbeApi["describeList"]} */
export const describeList = async (number, rawExamples, nextNumber) => {
  const [element, nextElement] = [number, nextNumber].map((ref) =>
    ref ? resolveNumber(ref, { allowsTextChange: true }).element : null,
  );
  if (!element || nextElement === undefined) return null;
  /** @type {Examples} */
  const examples = rawExamples.map(([name, text]) => [name, collapseWhitespace(text)]);
  const innerTable = queryAll(TABLES, element).find(isVisible);
  const table = findOwnTable(element) ?? (innerTable && !element.matches("li, article") ? innerTable : null);
  const list = table ? await describeTable(findBodyTable(table), element, examples) : describeCards(element, examples);
  if (!list) return {};
  if (typeof list.fields === "string") return { missing_field: list.fields, headings: list.structure.headings };
  /** @type {ListDescription} */
  const description = { locator: buildListLocator(list.root, list.structure), fields: list.fields };
  if (nextElement) description.next_control = describeNextControl(list.root, nextElement);
  return description;
};

/** @type {ProbeApi["describeNextControl"]} */
export const describeListNextControl = (locator, number) => {
  const [{ root }, { element }] = [findListRoot(locator), resolveNumber(number)];
  return root && element ? describeNextControl(root, element) : null;
};
