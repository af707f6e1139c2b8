// A date or time that is split over several fields, one for each part.

import { getAttribute, getParent, isVisible, queryAll } from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { collapseWhitespace } from "../base/text.js";
import { getName } from "../elements/names.js";

/** @import { Segment } from "../../protocol.js" */
/** @typedef {{ element: Element, part: Segment["part"] }} SegmentField */

const SEGMENTS = "[role=spinbutton], input:not([type=hidden], [aria-hidden=true])";
const MAX_SEGMENT_WIDTH = 140;
/** @type {[Segment["part"], RegExp][]} */
const PART_PATTERNS = [
  ["period", LEXICON.PERIOD_SEGMENT],
  ["year", LEXICON.YEAR_SEGMENT],
  ["month", LEXICON.MONTH_SEGMENT],
  ["day", LEXICON.DAY_SEGMENT],
  ["hour", LEXICON.HOUR_SEGMENT],
  ["minute", LEXICON.MINUTE_SEGMENT],
  ["second", LEXICON.SECOND_SEGMENT],
];

/** @type {Map<string | null, Segment["part"]>} For a segment with no name. */
const PARTS_BY_MAXIMUM = new Map([
  ["9999", "year"],
  ["31", "day"],
  ["23", "hour"],
  ["59", "minute"],
]);

/**
 * Returns the part that `element` holds, if it is a segment.
 * @param {Element} element
 */
function getPart(element) {
  if (!isVisible(element) || element.getBoundingClientRect().width > MAX_SEGMENT_WIDTH) return undefined;
  const names = [getAttribute(element, "data-type"), getName(element), element.name, element.placeholder];
  const parts = names.map((name) => PART_PATTERNS.find(([, pattern]) => name && pattern.test(name))?.[0]);
  return parts.find(Boolean) ?? PARTS_BY_MAXIMUM.get(element.ariaValueMax);
}

/**
 * @param {Element} root
 * @returns {SegmentField[]}
 */
export function listSegments(root) {
  const fields = queryAll(SEGMENTS, root).filter(isVisible);
  const segments = (fields.length > 16 ? [] : fields).flatMap((element) => {
    const part = getPart(element);
    return part ? [{ element, part }] : [];
  });
  for (const [index, segment] of segments.entries()) {
    if (segment.part === "minute" && segments[index - 1]?.part === "minute") segment.part = "second";
  }
  return new Set(segments.map(({ part }) => part)).size > 1 ? segments : [];
}

/**
 * Returns the element that holds all the segments of the date or time that `element` is, or is part of.
 * @param {Element} element
 */
export function findSegmentGroup(element) {
  if (!element.matches(SEGMENTS)) return listSegments(element).length ? element : null;
  /** @type {Element | null} */
  let ancestor = getPart(element) ? element : null;
  for (let level = 0; ancestor && level < 5; ancestor = getParent(ancestor), level++) {
    if (listSegments(ancestor).length) return ancestor;
  }
  return null;
}

/** @param {SegmentField} segment */
function readSegment({ element, part }) {
  const text = collapseWhitespace(element.value ?? element.textContent).replace(/\p{Cf}/gu, "");
  if (part === "period") return text.replace(/[.\s]/g, "").toUpperCase();
  const isMonthName = part === "month" && !/\d/.test(text) && element.ariaValueNow;
  return /^\d+$/.test(text) || isMonthName ? (isMonthName || text).padStart(2, "0") : text;
}

/**
 * Returns the value as `2027-03-14 01:45 PM`, whatever the order of the segments. A range has two values.
 * @param {SegmentField[]} segments
 */
export function readSegmentValues(segments) {
  /** @type {Partial<Record<Segment["part"], string>>[]} */
  const values = [];
  for (const segment of segments) {
    if (!values.length || segment.part in values[values.length - 1]) values.push({});
    values[values.length - 1][segment.part] = readSegment(segment);
  }
  const joinParts = (/** @type {(string | undefined)[]} */ parts, /** @type {string} */ separator) =>
    parts.filter(Boolean).join(separator);
  return values.map(({ year, month, day, hour, minute, second, period }) =>
    joinParts([joinParts([year, month, day], "-"), joinParts([hour, minute, second], ":"), period], " "),
  );
}
