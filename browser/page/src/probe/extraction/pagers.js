// The controls and texts around a list that say whether it continues, and its scroll position.

import { findClosest, getAttribute, getParent, isScrollable, isVisible, isWithin, queryAll } from "../base/dom.js";
import { collapseWhitespace } from "../base/text.js";
import { readVisibleText } from "../base/visible_text.js";
import { getButtonCaption, getName } from "../elements/names.js";
import { isClickable, isDisabled } from "../elements/roles.js";
import { BUTTONS, DIALOGS, HEADINGS, TABLES } from "../elements/selectors.js";

/** @import { NextControl, PagerData } from "../../protocol.js" */

const MAX_DISTANCE = 8;
const CONTROLS = `a, ${BUTTONS}, [role=link]`;
const SITE_NAVIGATION = "header, aside, [role=banner], [role=menubar], [role=menu], [role=tablist]";

/** @param {Element} control */
const readCaption = (control) => (control.matches(CONTROLS) && getName(control)) || getButtonCaption(control);

/** @param {string} caption */
const removeDigits = (caption) => collapseWhitespace(caption.replace(/\d[\d.,]*/g, "")).toLowerCase();

/** @param {string} caption */
const parsePageNumber = (caption) =>
  Number(caption.match(/^(?:[^\d]*page |seite |página )?(\d{1,6})$/i)?.[1] ?? Number.NaN);

/** @param {Element} control */
function readIcon(control) {
  const icon = control.querySelector("i, svg, img, [class*=icon i]") ?? control;
  const classes = [...icon.classList].filter((name) => !/disabled|focus|hover|active/i.test(name));
  const shape = control.querySelector("path, use");
  const markup = [icon.dataset?.testid, icon.src, shape?.getAttribute("d"), shape?.getAttribute("href"), ...classes];
  return markup.filter(Boolean).join(" ").slice(0, 200);
}

/** @param {Element} control */
function isEnabled(control) {
  const isMarkedDisabled = [control, getParent(control)].some(
    (part) =>
      part?.ariaDisabled === "true" || [...(part?.classList ?? [])].some((name) => /^[^:]*disabled$/i.test(name)),
  );
  const isOperable = control.localName !== "a" || !!control.href || isClickable(control);
  return isOperable && !isMarkedDisabled && !isDisabled(control);
}

/**
 * Returns the elements beside `root` and beside each of its ancestors, by distance. Another list ends the search.
 * @param {Element} root
 * @param {Set<Element>} records
 * @param {Element[]} otherRoots
 */
function listAreas(root, records, otherRoots) {
  const isOtherList = (/** @type {Element} */ area) =>
    otherRoots.some((other) => area.contains(other)) ||
    [area, ...area.querySelectorAll(TABLES)].some((part) => part.matches(TABLES) && part.querySelector("td"));
  const takeUntilList = (/** @type {Element} */ start, /** @type {boolean} */ isForward) => {
    /** @type {Element[]} */
    const areas = [];
    const getSibling = (/** @type {Element} */ part) =>
      isForward ? part.nextElementSibling : part.previousElementSibling;
    for (let area = getSibling(start); area && areas.length < 20; area = getSibling(area)) {
      // What follows another list belongs to it, up to the heading of this one.
      if (isOtherList(area)) return areas.slice(0, isForward ? undefined : areas.findIndex(isHeading) + 1);
      areas.push(area);
    }
    return areas;
  };
  const isHeading = (/** @type {Element} */ area) => area.matches(HEADINGS);
  const isRecordPart = (/** @type {Element} */ child) => records.has(child) || child.matches("thead, tbody");
  const hasRecords = (/** @type {Element} */ child) => child.contains(records.values().next().value ?? null);
  const ends = [...new Set([...[...root.children].slice(0, 3), ...[...root.children].slice(-3)])];
  const levels = [ends.filter((child) => !isRecordPart(child) && !hasRecords(child))];
  for (let part = /** @type {Element | null} */ (root); part && levels.length <= MAX_DISTANCE; part = getParent(part)) {
    if (part === document.body || part.matches(DIALOGS)) break;
    levels.push([...takeUntilList(part, true), ...takeUntilList(part, false)]);
  }
  return levels.map((areas) => areas.filter((area) => isVisible(area) && !area.matches(SITE_NAVIGATION)));
}

/**
 * @param {Element} root
 * @param {Element} control
 * @returns {NextControl}
 */
export function describeNextControl(root, control) {
  let distance = 0;
  for (let part = /** @type {Element | null} */ (root); part && !isWithin(control, part); part = getParent(part))
    distance++;
  const caption = readCaption(control);
  const isPageNumber = parsePageNumber(caption) > 0 && control.getAttribute("rel") !== "next";
  const label = isPageNumber ? "" : removeDigits(caption);
  return { label, icon: label || isPageNumber ? "" : readIcon(control), distance, is_page_number: isPageNumber };
}

/**
 * Returns the pager of the list `root`, and the control that leads on from the page `pageNumber`.
 * @param {Element} root
 * @param {Set<Element>} records
 * @param {Element[]} otherRoots The other lists of the same structure.
 * @param {NextControl | null} next
 * @param {number} pageNumber
 * @returns {{ pager: PagerData, nextElement: Element | undefined }}
 */
export function readPager(root, records, otherRoots, next, pageNumber) {
  const levels = listAreas(root, records, otherRoots);
  const listControls = (/** @type {Element[]} */ areas) =>
    areas
      .flatMap((area) => [area, ...queryAll("*", area).slice(-300)])
      .filter((part) => part.matches(CONTROLS) || (!part.querySelector(CONTROLS) && isClickable(part)))
      .filter((control) => isVisible(control) && !findClosest(control, (part) => records.has(part)));
  const nearAreas = levels.slice(0, Math.max(5, (next?.distance ?? 0) + 1)).flat();
  const controls = listControls(nearAreas).slice(0, 120);
  const isNext = (/** @type {Element} */ control) => {
    const caption = readCaption(control);
    if (next?.is_page_number) return parsePageNumber(caption) === pageNumber + 1;
    return removeDigits(caption) === next?.label && (!!next.label || (!caption && readIcon(control) === next.icon));
  };
  const ownRows = [...root.querySelectorAll("tr:last-child")].filter((row) => !records.has(row));
  const nextElement = next ? [...controls, ...listControls(ownRows)].find(isNext) : undefined;
  const pager = {
    controls: controls.map((control) => ({
      label: readCaption(control),
      rel: getAttribute(control, "rel"),
      page_number: parsePageNumber(readCaption(control)) || 0,
      is_enabled: isEnabled(control),
      is_current: !!findClosest(control, "[aria-current]:not([aria-current=false]), li.active"),
    })),
    lines: nearAreas
      .flatMap((area) => readVisibleText(area, 1000).split("\n"))
      .filter((line) => /\d/.test(line) && line.length < 300)
      .slice(0, 60),
  };
  return { pager, nextElement: nextElement && isEnabled(nextElement) ? nextElement : undefined };
}

/**
 * Returns the scroll state of the list `root`, whose rendered records extend from `first` to `last`.
 * @param {Element} root
 * @param {Element} first
 * @param {Element} last
 */
export function readScrollState(root, first, last) {
  const innerScroller = findClosest(getParent(first), (part) => isScrollable(part));
  const scroller = innerScroller ?? document.scrollingElement ?? document.documentElement;
  const origin = (innerScroller?.getBoundingClientRect().top ?? 0) - scroller.scrollTop;
  const [firstBox, lastBox] = [first, last].map((element) => element.getBoundingClientRect());
  // A virtual list reserves the space of the rows that it has not rendered, within an ancestor that has no other text.
  let extent = isWithin(innerScroller, root) && innerScroller ? innerScroller : root;
  while (extent !== innerScroller && getParent(extent)?.textContent.length === extent.textContent.length) {
    const parent = getParent(extent);
    if (!parent || parent === document.body) break;
    extent = parent;
  }
  const box = extent.getBoundingClientRect();
  const [top, bottom] = extent === innerScroller ? [origin, origin + scroller.scrollHeight] : [box.top, box.bottom];
  const margin = Math.max(3 * lastBox.height, 150);
  const remainingDistance = scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;
  return {
    innerScroller,
    origin,
    canScroll: remainingDistance >= 2,
    hasRowsAbove:
      scroller.scrollTop > 0 && firstBox.top - top > margin && firstBox.top - origin < scroller.scrollTop + margin,
    hasRowsBelow: remainingDistance >= 2 && bottom - lastBox.bottom > margin,
  };
}
