// The closed part of a widget: the box that is drawn around it, and the value that it displays.

import { findClosest, getAttribute, getParent, hasArea, isVisible, isWithin, queryAll } from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { compact, hasLetterOrDigit } from "../base/text.js";
import { isReadOnly } from "../elements/roles.js";
import { DIALOGS, FIELDS } from "../elements/selectors.js";
import { listTextRuns } from "./text_runs.js";

/** @import { TextRun } from "./text_runs.js" */

export const POPUP_ROLES = "[role=listbox], [role=menu], [role=tree]";
const BOUNDARIES = `body, form, main, tr, [role=row], ${DIALOGS}`;
const SECTION_HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
const REMOVE_GLYPH = /^\s*[×✕✖]\s*$/;
const MAX_FRAME_HEIGHT = 220;

/**
 * Returns the classes and labels by which markup tells what `element` is for.
 * @param {Element} element
 */
export const readMarkupWords = (element) =>
  ["aria-label", "title", "alt", "class", "id", "data-testid", "data-icon", "data-type"]
    .map((name) => getAttribute(element, name))
    .join(" ");

/** @param {Element} element */
export function isFloating(element) {
  const { position } = getComputedStyle(element);
  return position === "absolute" || position === "fixed";
}

/** @param {Element} element */
function hasBorder(element) {
  const style = getComputedStyle(element);
  return (style.borderBottomStyle !== "none" && parseFloat(style.borderBottomWidth) > 0) || style.boxShadow !== "none";
}

/**
 * The outline may also be drawn by an empty child that lies over `element`.
 * @param {Element} element
 */
function hasOutline(element) {
  const isOutline = (/** @type {Element} */ child) =>
    child.matches("fieldset[aria-hidden=true]") ||
    (child.matches(":empty") &&
      isFloating(child) &&
      hasBorder(child) &&
      Math.abs(child.getBoundingClientRect().width - element.getBoundingClientRect().width) <= 2);
  return hasBorder(element) || (element.childElementCount < 10 && [...element.children].some(isOutline));
}

/**
 * Returns the text inputs in `root` that a user can see, without those that only carry a value to the form.
 * @param {Element} root
 */
export const listTextInputs = (root) =>
  [root, ...queryAll("input, textarea", root)].filter(
    (input) =>
      input.matches(FIELDS) &&
      /^(text|search|email|tel|url|number|textarea)$/.test(input.type ?? "") &&
      isVisible(input) &&
      input.ariaHidden !== "true",
  );

/**
 * Returns the element whose border a user takes for the edge of the widget `element`.
 * @param {Element} element
 */
export function findFrame(element) {
  const isButton = element.localName === "button" && !hasLetterOrDigit(element.textContent);
  /** @type {Element | null} */
  let ancestor = isButton ? getParent(element) : element;
  for (let level = 0; ancestor && level < 6; ancestor = getParent(ancestor), level++) {
    const isTooLarge =
      ancestor.getBoundingClientRect().height > MAX_FRAME_HEIGHT || listTextInputs(ancestor).length > 2;
    if (
      ancestor !== element &&
      (ancestor.matches(BOUNDARIES) || isTooLarge || ancestor.querySelector(SECTION_HEADINGS))
    )
      break;
    if (hasOutline(ancestor) && hasArea(ancestor)) return ancestor;
  }
  const group = findGroup(element);
  const isBareInput = (element.localName === "input" || isButton) && group !== element;
  const isSameLine = (/** @type {Element} */ box) =>
    box.getBoundingClientRect().height < element.getBoundingClientRect().height + 40;
  let frame = element;
  while (isBareInput && frame !== group && isSameLine(getParent(frame) ?? group)) frame = getParent(frame) ?? group;
  return frame;
}

/**
 * Returns the element around both inputs of a date range, if its markup names a range and each input has its own frame.
 * @param {Element} input
 */
export function findRangeFrame(input) {
  const frame = findFrame(input);
  const pair = findClosest(frame, (ancestor) => listTextInputs(ancestor).length > 1);
  if (!pair || pair === frame || listTextInputs(pair).length !== 2 || listTextInputs(pair)[0] !== input) return null;
  return !pair.matches(BOUNDARIES) && LEXICON.RANGE_CLASS.test(readMarkupWords(pair)) ? pair : null;
}

/**
 * Returns the largest element around `frame` that holds no other widget. Hidden inputs and chips may be anywhere in it.
 * @param {Element} frame
 */
export function findGroup(frame) {
  const isOtherWidget = (/** @type {Element} */ other) =>
    !isWithin(other, frame) && other.ariaHidden !== "true" && isVisible(other) && hasArea(other);
  let group = frame;
  for (let ancestor = getParent(frame), level = 0; ancestor && level < 5; ancestor = getParent(ancestor), level++) {
    if (ancestor.matches(BOUNDARIES) || ancestor.querySelector(SECTION_HEADINGS)) break;
    if (queryAll(`${FIELDS}, [role=combobox]`, ancestor).some(isOtherWidget)) break;
    group = ancestor;
  }
  return group;
}

/**
 * Returns the texts in `root` that may be the value of the widget `element`: all but labels, placeholders and popups.
 * @param {Element} root
 * @param {Element} element
 * @param {Element[]} [popups]
 */
export function listValueRuns(root, element, popups = []) {
  const isExcluded = (/** @type {Element} */ part) =>
    !isWithin(element, part) &&
    (popups.includes(part) ||
      REMOVE_GLYPH.test(part.textContent) ||
      part.matches(`label, legend, [role=alert], [role=log], [data-placeholder]:not([data-placeholder=false])`) ||
      (part.matches(POPUP_ROLES) && !part.querySelector("button")) ||
      (LEXICON.PLACEHOLDER_CLASS.test(`${getAttribute(part, "class")} ${part.id}`) && isFaint(part, element)));
  return listTextRuns(root, isExcluded);
}

/**
 * A library may give the same element the placeholder's class while it shows a value, but not the same colour.
 * @param {Element} part
 * @param {Element} element
 */
function isFaint(part, element) {
  const [red, green, blue, alpha = 1] = getComputedStyle(part)
    .color.match(/[\d.]+/g)
    ?.map(Number) ?? [0, 0, 0];
  const isBright = alpha < 0.6 || (red + green + blue) / 3 > 110;
  return isBright && getComputedStyle(part).color !== getComputedStyle(element).color;
}

/**
 * Returns the control that removes the chip which shows `run`, or null if the run is not a chip.
 * @param {TextRun} run
 * @param {Element} element
 */
export function findRemoveControl(run, element) {
  const isRemoveControl = (/** @type {Element} */ part) =>
    hasArea(part) &&
    !isWithin(run.element, part) &&
    (LEXICON.REMOVE_CONTROL.test(readMarkupWords(part)) ||
      REMOVE_GLYPH.test(part.textContent) ||
      part.matches("button"));
  /** @type {Element | null} */
  let chip = run.element;
  for (let level = 0; chip && level < 4 && !isWithin(element, chip); chip = getParent(chip), level++) {
    if (listTextRuns(chip).filter(({ text }) => hasLetterOrDigit(text)).length > 1) break;
    const control = [...chip.querySelectorAll("*")].find(isRemoveControl);
    if (control) return control;
  }
  return null;
}

/**
 * Returns the texts that a combobox shows as its value.
 * @param {Element} element
 */
export function readSelection(element) {
  const runs = listValueRuns(findFrame(element), element).map(({ text }) => text);
  return compact([...runs.filter(hasLetterOrDigit), element.localName === "input" && element.value]);
}

/**
 * Whether a class of `element`, or of an element around it up to its frame, names a select.
 * @param {Element} element
 */
export function hasSelectMarkup(element) {
  const frame = findFrame(element);
  const namesSelect = (/** @type {Element} */ part) => LEXICON.SELECT_CLASS.test(getAttribute(part, "class"));
  return hasOutline(frame) && isWithin(findClosest(element, namesSelect), frame);
}

/**
 * Whether the markup of `element` says that it opens a list or a calendar.
 * @param {Element} element
 */
export function declaresPopup(element) {
  const POPUP_OWNERS = "[role=combobox], [aria-haspopup]:not([aria-haspopup=false])";
  if (element.matches(`${POPUP_OWNERS}, [aria-autocomplete=list], [aria-autocomplete=both]`)) return true;
  if (element.localName !== "input") return false;
  const owner = findClosest(element, POPUP_OWNERS);
  const takesTags = LEXICON.TAG_INPUT_CLASS.test(`${element.className} ${getParent(element)?.className}`);
  return (
    takesTags ||
    hasSelectMarkup(element) ||
    (!!owner && listTextInputs(owner).length <= 2) ||
    (isReadOnly(element) && !element.disabled)
  );
}
