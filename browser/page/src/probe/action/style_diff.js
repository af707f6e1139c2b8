// Whether a change of class, style or attribute can change how the page looks, apart from the feedback of a click.

import { getAttribute, getRoot, getShadowRoot, isWithin } from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { compact, splitWords } from "../base/text.js";

/** @import { ActionContext } from "./context.js" */

/**
 * @typedef {object} SheetIndex
 * @property {unknown[]} fingerprint The rule count, the first rule and the last rule.
 * @property {{ selectors: string, style: CSSStyleDeclaration }[]} rules
 * @property {CSSImportRule[]} imports
 * @property {string} allSelectors
 */

const CLICK_FEEDBACK_PROPERTY = /^(transform|scale|outline|box-shadow|animation|transition|cursor|will-change)/;
/** Stands for the properties of a style sheet that cannot be read. */
const UNKNOWN_PROPERTY = "?";

/**
 * Reading a sheet's selectors takes many milliseconds.
 * @type {WeakMap<CSSStyleSheet, SheetIndex>}
 */
let sheetIndexes = new WeakMap();

export function clearSheetIndexes() {
  sheetIndexes = new WeakMap();
}

/**
 * Returns the rules of `sheet`, each with its own and its parents' selectors, and its imports.
 * @param {CSSStyleSheet} sheet
 */
function getSheetIndex(sheet) {
  const { cssRules } = sheet;
  const fingerprint = [cssRules.length, cssRules[0], cssRules[cssRules.length - 1]];
  const cachedIndex = sheetIndexes.get(sheet);
  if (cachedIndex?.fingerprint.every((part, position) => part === fingerprint[position])) return cachedIndex;
  /** @type {SheetIndex} */
  const index = { fingerprint, rules: [], imports: [], allSelectors: "" };
  const addRules = (/** @type {CSSRuleList | undefined} */ rules, /** @type {string} */ parentSelectors) => {
    for (const rule of /** @type {Iterable<CSSRule & Partial<CSSStyleRule>>} */ (rules ?? [])) {
      const selectors = `${parentSelectors} ${rule.selectorText ?? ""}`;
      if (rule.style) index.rules.push({ selectors, style: rule.style });
      addRules(rule.cssRules, selectors);
      if (rule instanceof CSSImportRule) index.imports.push(rule);
    }
  };
  addRules(cssRules, "");
  index.allSelectors = index.rules.map(({ selectors }) => selectors).join();
  sheetIndexes.set(sheet, index);
  return index;
}

/**
 * Yields the properties set by the rules of `sheet` whose selectors contain `token`.
 * @param {CSSStyleSheet} sheet
 * @param {string} token
 * @returns {Generator<string>}
 */
function* iterateSheetProperties(sheet, token) {
  /** @type {SheetIndex} */
  let index;
  try {
    index = getSheetIndex(sheet);
  } catch {
    yield UNKNOWN_PROPERTY; // the sheet is cross-origin
    return;
  }
  for (const { selectors, style } of index.allSelectors.includes(token) ? index.rules : []) {
    if (selectors.includes(token)) yield* style;
  }
  for (const { styleSheet } of index.imports) if (styleSheet) yield* iterateSheetProperties(styleSheet, token);
}

/**
 * @param {Element} element
 * @param {string} token
 */
function* iterateStyledProperties(element, token) {
  for (const root of compact([document, getRoot(element), getShadowRoot(element)])) {
    for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) yield* iterateSheetProperties(sheet, token);
  }
}

/**
 * @param {ActionContext} action
 * @param {Element} element
 */
const isInClickedElement = (action, element) => action.kind === "click" && isWithin(element, action.element);

/**
 * @param {ActionContext} action
 * @param {Element} element
 * @param {string | null} oldValue
 */
export function isClassChangeVisible(action, element, oldValue) {
  const changedClasses = splitWords(oldValue ?? "").symmetricDifference(splitWords(getAttribute(element, "class")));
  return [...changedClasses].some((name) => {
    if (!name || LEXICON.TRANSIENT_CLASS.test(name)) return false;
    const mayBeFeedback = LEXICON.CLICK_FEEDBACK_CLASS.test(name) && isInClickedElement(action, element);
    return iterateStyledProperties(element, `.${CSS.escape(name)}`).some(
      (property) => !(mayBeFeedback && CLICK_FEEDBACK_PROPERTY.test(property)),
    );
  });
}

/**
 * A zero offset, which a drag that snaps back leaves behind, is equivalent to none.
 * @param {CSSStyleDeclaration} style
 * @param {string} property
 */
function getNormalizedProperty(style, property) {
  const value = style.getPropertyValue(property);
  const isZeroOffset =
    /^(left|top|transform|translate)$/.test(property) && /^(none|(translate(3d)?\()?(0px,? ?)+\)?)$/.test(value);
  return isZeroOffset ? "" : value;
}

/**
 * @param {ActionContext} action
 * @param {Element} element
 * @param {string | null} oldValue
 */
export function isStyleChangeVisible(action, element, oldValue) {
  const oldStyle = document.createElement("p").style;
  const newStyle = /** @type {HTMLElement} */ (element).style;
  oldStyle.cssText = oldValue ?? "";
  const wasVisible = action.baseline?.hasAllHiddenElements && !action.baseline.hiddenElements.has(element);
  const isRedundantDisplay = !oldStyle.display && newStyle.display === "block" && wasVisible;
  return compact([...oldStyle, ...newStyle]).some((property) => {
    if (getNormalizedProperty(oldStyle, property) === getNormalizedProperty(newStyle, property)) return false;
    if (property === "display" && isRedundantDisplay) return false;
    return !(CLICK_FEEDBACK_PROPERTY.test(property) && isInClickedElement(action, element));
  });
}

/**
 * Whether a style rule depends on the changed attribute `name`.
 * @param {Element} element
 * @param {string} name
 * @param {string | null} oldValue
 */
export function isAttributeStyled(element, name, oldValue) {
  if (
    /^(aria-|tabindex|title|id|value)/.test(name) ||
    LEXICON.TRANSIENT_CLASS.test(name + element.getAttribute(name) + oldValue)
  )
    return false;
  return iterateStyledProperties(element, `[${name}`).some(
    (property) => property !== UNKNOWN_PROPERTY || LEXICON.STATE_ATTRIBUTE.test(name),
  );
}
