// Reads the records that a list has rendered. After a scroll or a "Load more", only those that are new.

import { withCaches } from "../base/aria.js";
import { findClosest, getAttribute, isVisible, queryAll } from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { startObserving } from "../base/mutations.js";
import { compact } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import { readRawText, setMarkedRecord } from "../elements/marked_record.js";
import { assignNumber } from "../elements/refs.js";
import { BUSY_INDICATORS, FIELDS } from "../elements/selectors.js";
import { describeElement } from "../elements/target.js";
import { listCards } from "./cards.js";
import { findListRoot, readListTitle } from "./list_locators.js";
import { readPager, readScrollState } from "./pagers.js";
import { getColumnKey, readTable, sweepColumns } from "./tables.js";
import { querySelfAndAll, readFieldValue } from "./values.js";

/** @import { FieldLocator, ListLocator, ListView, ProbeApi } from "../../protocol.js" */
/** @import { ListRecord } from "./tables.js" */

/** @typedef {{ firstText: string, lastText: string, count: number, rowIndex: string | null, x: number, y: number }} Anchor */

const MAX_LINK_COUNT = 4;
const ID_ATTRIBUTES = ["data-id", "data-key", "data-row-key", "data-row-id", "row-id"];
/**
 * Identifies the last record of the previous read.
 * @type {Anchor | null}
 */
let anchor = null;
/** @type {ListRecord[]} */
let returnedRecords = [];

/** @param {ListRecord} record */
const getBox = (record) => record.elements[0].getBoundingClientRect();

/**
 * Returns the records in the order of their display. A virtual list may position its elements in any order.
 * @param {Element} root
 * @param {ListLocator} locator
 * @returns {ListRecord[]}
 */
function listRecords(root, locator) {
  const all = locator.is_table
    ? readTable(root).listRecords()
    : listCards(root, locator.record_selector).map((card) => ({ elements: [card] }));
  const records = all.filter(({ elements }) => elements.some(isVisible));
  if (!records.length || getComputedStyle(records[0].elements[0]).position !== "absolute") return records;
  const tops = new Map(records.map((record) => [record, Math.round(getBox(record).top)]));
  return records.sort((left, right) => (tops.get(left) ?? 0) - (tops.get(right) ?? 0));
}

/**
 * Returns the number of leading `records` that earlier reads have returned, or null if the list shows other records.
 * @param {ListRecord[]} records
 * @param {string} mode
 * @param {number} origin The top of the scrolled content, in the viewport.
 */
function countKnownRecords(records, mode, origin) {
  if (!anchor || !mode || !records.length) return null;
  const { firstText, lastText, count, rowIndex, x, y } = anchor;
  const hasText = (/** @type {ListRecord | undefined} */ record, /** @type {string} */ text) =>
    !!record && readRawText(record.elements) === text;
  if (mode === "page") return hasText(records[0], firstText) && hasText(records[count - 1], lastText) ? count : null;
  const measureDistance = (/** @type {ListRecord} */ record) =>
    Math.abs(getBox(record).top - origin - y) + Math.abs(getBox(record).left - x);
  const byIndex = records.filter(({ elements }) => rowIndex !== null && elements[0].ariaRowIndex === rowIndex);
  const byText = byIndex.length ? byIndex : records.filter((record) => hasText(record, lastText));
  const candidates = byText.length ? byText : records.filter((record) => measureDistance(record) < 2);
  const [match] = candidates.toSorted((left, right) => measureDistance(left) - measureDistance(right));
  return match ? records.indexOf(match) + 1 : null;
}

/** @param {ListRecord} record */
const isBlank = ({ elements }) =>
  !readRawText(elements).trim() && !elements.some((part) => part.shadowRoot || part.querySelector(`${FIELDS}, img`));

/**
 * Whether `record` only holds the position of one that is still loading.
 * @param {ListRecord} record
 */
function isPlaceholder(record) {
  const [element] = record.elements;
  if (element.matches(BUSY_INDICATORS)) return true;
  if (!isBlank(record))
    return /^\W*\p{L}+[.…]+$/u.test(element.textContent) && LEXICON.BUSY_TEXT.test(element.textContent);
  return !!element.querySelector(BUSY_INDICATORS) || (!!element.ariaRowIndex && getBox(record).height > 0);
}

/**
 * Fills in the values of `fields` whose column is rendered, and returns the columns that are.
 * @param {Element} table
 * @param {FieldLocator[]} fields
 * @param {ListRecord[]} records
 * @param {string[][]} values
 */
function readRenderedColumns(table, fields, records, values) {
  const { headings, listRecords: listCurrentRecords } = readTable(table);
  const keys = headings.map((heading) => heading && getColumnKey(heading));
  const indexes = fields.map(({ column }) =>
    headings.includes(column) ? headings.indexOf(column) : keys.indexOf(getColumnKey(column)),
  );
  const isReplaced = records.some(({ elements }) => !elements[0].isConnected);
  const byRowIndex = new Map(isReplaced ? listCurrentRecords().map((row) => [row.elements[0].ariaRowIndex, row]) : []);
  for (const [recordIndex, record] of records.entries()) {
    const cells = (byRowIndex.get(record.elements[0].ariaRowIndex) ?? record).getCells?.() ?? [];
    for (const [fieldIndex, field] of fields.entries())
      values[recordIndex][fieldIndex] ||= readFieldValue(cells[indexes[fieldIndex]], field);
  }
  return fields.filter((_, index) => indexes[index] >= 0).map(({ column }) => column);
}

/**
 * @param {Element} root
 * @param {ListLocator} locator
 * @param {FieldLocator[]} fields
 * @param {ListRecord[]} records
 */
async function readValues(root, locator, fields, records) {
  if (!locator.is_table) {
    const values = records.map(({ elements }) => fields.map((field) => readFieldValue(elements[0], field)));
    return { values, missingColumns: [] };
  }
  const values = records.map(() => fields.map(() => ""));
  const missingColumns = new Set(fields.map(({ column }) => column));
  await sweepColumns(root, () => {
    for (const column of readRenderedColumns(root, fields, records, values)) missingColumns.delete(column);
  });
  return { values, missingColumns: [...missingColumns] };
}

/** @param {ListRecord} record */
function readIdentifiers({ elements }) {
  const links = elements.flatMap((part) => querySelfAndAll(part, "a[href]:not([href='#'], [href=''])"));
  const urls = compact(links.map(({ href }) => href)).filter((url) => /^https?:/.test(url));
  return {
    links: urls.slice(0, MAX_LINK_COUNT),
    key: compact(ID_ATTRIBUTES.map((name) => getAttribute(elements[0], name))).join(" "),
    text: readRawText(elements).replace(/\s+/g, " ").slice(0, 2000),
  };
}

/** @type {ProbeApi["readList"]} */
export const readList = async (locator, fields, next, mode, pageNumber) => {
  startObserving();
  setMarkedRecord([]);
  const { root, isAmbiguous, otherRoots } = findListRoot(locator);
  if (!root) return isAmbiguous ? "ambiguous" : null;
  const records = listRecords(root, locator);
  const [first, last] = [records[0], records.at(-1)].map((record) => record?.elements[0]);
  const scroll = first && last ? readScrollState(root, first, last) : null;
  const knownCount = countKnownRecords(records, mode, scroll?.origin ?? 0);
  const unread = records.slice(knownCount ?? 0);
  const placeholderIndex = unread.findIndex(isPlaceholder);
  const loaded = placeholderIndex < 0 ? unread : unread.slice(0, placeholderIndex);
  const lastRecord = loaded.findLast((record) => !isBlank(record));
  returnedRecords = loaded.filter((record) => !isBlank(record));
  if (!mode) anchor = null;
  if (lastRecord && (knownCount !== null || mode !== "scroll")) {
    anchor = {
      firstText: readRawText(records[0].elements),
      lastText: readRawText(lastRecord.elements),
      count: records.indexOf(lastRecord) + 1,
      rowIndex: lastRecord.elements[0].ariaRowIndex,
      x: getBox(lastRecord).left,
      y: getBox(lastRecord).top - (scroll?.origin ?? 0),
    };
  }
  const identifiers = returnedRecords.map(readIdentifiers);
  const { values, missingColumns } = await readValues(root, locator, fields, returnedRecords);
  return withCaches(() => {
    const elements = new Set(records.flatMap((record) => record.elements));
    const { pager, nextElement } = readPager(root, elements, otherRoots, next, pageNumber);
    const declaredCount = Number(getAttribute(root, "aria-rowcount") || first?.ariaSetSize || 0);
    const otherTexts = records.length || locator.is_table ? [] : [...root.children].map((part) => readInlineText(part));
    /** @type {ListView} */
    const view = {
      rows: identifiers.map((row, index) => ({ ...row, values: values[index] })),
      is_continuation: knownCount !== null,
      rendered_count: records.length,
      missing_columns: missingColumns,
      has_other_items: compact(otherTexts).length > 1,
      is_busy:
        placeholderIndex >= 0 ||
        !!findClosest(root, "[aria-busy=true]") ||
        (!records.length && queryAll(BUSY_INDICATORS, root).some(isVisible)),
      declared_count: Math.max(declaredCount, 0),
      header_row_count: locator.is_table ? readTable(root).headerRowCount : 0,
      title: readListTitle(root),
      pager,
      next: nextElement ? describeElement(nextElement) : null,
      scroller_number: scroll?.innerScroller ? assignNumber(scroll.innerScroller) : null,
      can_scroll: !!scroll?.canScroll,
      has_rows_above: !!scroll?.hasRowsAbove,
      has_rows_below: !!scroll?.hasRowsBelow,
    };
    return view;
  });
};

/** @type {ProbeApi["markRecord"]} */
export const markRecord = (index) => setMarkedRecord(returnedRecords[index]?.elements ?? []);
