// The options of a list, a tree, a group of toggles or a rating, with or without ARIA roles.

import { getAria } from "../base/aria.js";
import { findClosest, getAttribute, getParent, hasArea, isClippedAway, isWithin, queryAll } from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { collapseWhitespace, compact, hasLetterOrDigit } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import { getCheckedState } from "../elements/field_values.js";
import { getName } from "../elements/names.js";
import { findVisibleLabel, isClickable, isDisabled } from "../elements/roles.js";
import { readMarkupWords } from "./display.js";
import { isPresented, listTextRuns } from "./text_runs.js";

const MAX_OPTION_COUNT = 20_000;
const LIST_ITEMS = "[role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem]";
const CHECKBOXES = "input[type=checkbox], [role=checkbox]";
const RADIOS = "input[type=radio], [role=radio]";
const TOGGLES = `${CHECKBOXES}, ${RADIOS}, [role=tab], [aria-pressed]`;
const NESTED_LISTS = "[role=group], [role=menu], [role=treeitem], ul";

/** @param {Element} element */
const isUsable = (element) =>
  !!findVisibleLabel(element) || (isPresented(element) && hasArea(element) && !isClippedAway(element));

/**
 * Returns the option around a text in a popup with no roles: a link or list item, or one of several like siblings.
 * @param {Element} textElement
 * @param {Element} root
 */
function findPlainOption(textElement, root) {
  const isRepeated = (/** @type {Element} */ element) =>
    [element.previousElementSibling, element.nextElementSibling].some(
      (sibling) => sibling?.localName === element.localName && sibling.classList[0] === element.classList[0],
    );
  const findWithin = (/** @type {Parameters<typeof findClosest>[1]} */ test) => {
    const match = findClosest(textElement, test);
    return match !== root && isWithin(match, root) && match;
  };
  const option =
    findWithin("a, li, label, button") || findWithin((part) => isClickable(part) || isRepeated(part)) || textElement;
  const isArrow = (/** @type {Element} */ part) => LEXICON.EXPANDER_CLASS.test(getAttribute(part, "class"));
  const row = getParent(option);
  const isTreeRow = row && row !== root && row.textContent === option.textContent && [...row.children].some(isArrow);
  return isTreeRow ? row : option;
}

/**
 * Returns the row of identical icons in `root` that a rating with no roles consists of.
 * @param {Element} root
 * @returns {Element[]}
 */
export function listRatingIcons(root) {
  const icons = [...root.children].filter((child) => hasArea(child));
  if (icons.length === 1) return listRatingIcons(icons[0]);
  const isIcon = (/** @type {Element} */ icon) =>
    icon.localName === icons[0].localName && !hasLetterOrDigit(icon.textContent) && !icon.querySelector("input");
  const isRating = LEXICON.RATING_CLASS.test(root.outerHTML.slice(0, 2000)) || /[★☆]/.test(root.textContent);
  return icons.length >= 3 && icons.length <= 10 && icons.every(isIcon) && isRating ? icons : [];
}

/**
 * Returns the options in `root`. Only a popup's plain texts can be options.
 * @param {Element} root
 * @param {{ isPopup: boolean }} options
 */
export function listOptions(root, { isPopup }) {
  const isCopyOfParent = (/** @type {Element} */ item) =>
    item.role === "option" && findClosest(item, "[role=treeitem]") !== null;
  const items = queryAll(LIST_ITEMS, root).slice(0, MAX_OPTION_COUNT);
  const declaredItems = items.filter((item) => isUsable(item) && !isCopyOfParent(item));
  if (declaredItems.length) return declaredItems;
  if (isPopup) return compact(listTextRuns(root).map(({ element }) => findPlainOption(element, root))).filter(isUsable);
  const toggles = queryAll(TOGGLES, root).filter(isUsable);
  return toggles.length ? toggles : listRatingIcons(root);
}

/**
 * Returns the texts of `option`, without those of the options nested in it.
 * @param {Element} option
 */
export const listOwnRuns = (option) =>
  listTextRuns(findVisibleLabel(option) ?? option, (part) => part.matches(NESTED_LISTS));

/** @param {Element} option */
export function readOptionLabel(option) {
  if (option.matches(TOGGLES)) return getName(option);
  const text = option.firstElementChild
    ? readInlineText(option, 300, (part) => part.matches(NESTED_LISTS))
    : collapseWhitespace(option.textContent);
  return text.replace(/^[✓✔] | [✓✔›>]$/g, "") || (option.ariaLabel ?? "");
}

/**
 * Returns the other texts that name `option`: its accessible label, its value, and its title above a description.
 * @param {Element} option
 */
export function listOptionAliases(option) {
  const runs = option.firstElementChild ? listOwnRuns(option).filter(({ text }) => /\p{L}{3}|\d/u.test(text)) : [];
  const isToggle = option.matches(TOGGLES);
  return compact([option.ariaLabel, option.title, isToggle && option.value, runs.length > 1 && runs[0].text]);
}

/** @param {Element} option */
const findOwnPart = (option, /** @type {string} */ selector) =>
  [...option.querySelectorAll(selector)].find((part) => (part.closest("[role=treeitem]") ?? option) === option);

/** @param {Element} option */
export const findOptionCheckbox = (option) =>
  option.matches(TOGGLES) ? undefined : findOwnPart(option, `${CHECKBOXES}, [class*=checkbox i]`);

/** @param {Element} option */
export const allowsSeveral = (option) =>
  option.matches(CHECKBOXES) || !!findClosest(option, "[aria-multiselectable=true]") || !!findOptionCheckbox(option);

/** @param {Element} option */
export function isOptionSelected(option) {
  const toggle = option.matches(`${CHECKBOXES}, ${RADIOS}`) ? option : findOwnPart(option, CHECKBOXES);
  if (toggle) return getCheckedState(toggle) === "true";
  const states = compact([option.ariaChecked, option.ariaSelected, option.ariaPressed]);
  if (states.length) return states.includes("true");
  return LEXICON.SELECTED_CLASS.test(getAttribute(option, "class")) || option.textContent.trim() === "★";
}

/** @param {Element} option */
export const isOptionDisabled = (option) =>
  isDisabled(option) || /(^|[\s_-])disabled(\s|$)/i.test(getAttribute(option, "class"));

/**
 * Returns what to click to show the options below `option`: the arrow before a tree node's label, or the option itself.
 * @param {Element} option
 */
export function findExpander(option) {
  const [run] = listOwnRuns(option);
  const labelLeft = run?.element.getBoundingClientRect().left ?? 0;
  const checkbox = findOptionCheckbox(option);
  const isArrow = (/** @type {Element} */ part) =>
    hasArea(part) &&
    part.getBoundingClientRect().right <= labelLeft + 1 &&
    !isWithin(part, checkbox ?? null) &&
    (part.matches("svg, i, button") || LEXICON.EXPANDER_CLASS.test(readMarkupWords(part)));
  return [...option.querySelectorAll("*")].find(isArrow) ?? option;
}

/**
 * Returns whether `option` shows the options below it, or null if it has none or does not say.
 * @param {Element} option
 */
export function getExpandedState(option) {
  const state = getAria().getAriaExpanded(option) ?? (option.ariaExpanded && option.ariaExpanded === "true");
  if (state === false && !isPresented(findExpander(option))) return null; // a leaf keeps the space of its arrow
  if (typeof state === "boolean") return state;
  const hasSubmenu = option.ariaHasPopup && option.ariaHasPopup !== "false";
  if (hasSubmenu || LEXICON.EXPANDER_CLASS.test(getAttribute(option, "class"))) return false;
  const expander = option.role || option.childElementCount < 2 ? option : findExpander(option);
  const classes = getAttribute(expander, "class");
  const isArrow = expander !== option && LEXICON.EXPANDER_CLASS.test(classes) && isPresented(expander);
  return isArrow ? LEXICON.EXPANDED_CLASS.test(classes) : null;
}

/**
 * Returns a number that grows with the depth of `option` in a tree or a cascade.
 * @param {Element} option
 */
export function getOptionIndent(option) {
  if (option.ariaLevel) return 100 * Number(option.ariaLevel);
  const label = (option.firstElementChild && listOwnRuns(option)[0]?.element) || option;
  const { left, right } = label.getBoundingClientRect();
  const { direction, paddingInlineStart } = getComputedStyle(label);
  return Math.round((direction === "rtl" ? -right : left) + parseFloat(paddingInlineStart));
}

/**
 * Returns the list that `option` is in. A popup has several if it shows the levels of a hierarchy, or hours and minutes.
 * @param {Element} option
 */
export const getOptionList = (option) =>
  findClosest(getParent(option), "ul, ol, [role=listbox], [role=menu], [role=tree]") ?? getParent(option);
