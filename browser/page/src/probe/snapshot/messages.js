// The messages that the page displays, and how each is marked up. The server decides which are errors.

import { getAria } from "../base/aria.js";
import { findClosest, getAttribute, isVisible, isWithin, queryAll } from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { reclassifiedElements } from "../base/mutations.js";
import { collapseWhitespace, compact } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import { getName } from "../elements/names.js";
import { CONTROLS, DIALOGS, FIELDS, NOTICES, ROWS } from "../elements/selectors.js";

/** @import { Message } from "../../protocol.js" */

const MESSAGE_CANDIDATES = `${NOTICES}, [aria-invalid=true], [class*=rror], [class*=nvalid], [class*=danger], [class*=fail], [id*=rror]`;

/** @param {string} color */
function isRed(color) {
  const [red, green, blue, alpha = 1] = color.match(/[\d.]+/g)?.map(Number) ?? [];
  return color.startsWith("rgb") && alpha > 0.05 && red > 140 && green < red * 0.45 && blue < red * 0.55;
}

/** @param {Element} element */
function hasRedStyle(element) {
  const { color, backgroundColor } = getComputedStyle(element);
  return isRed(color) || isRed(backgroundColor);
}

/** @param {Element} element */
const hasErrorClass = (element) => LEXICON.ERROR_CLASS.test(`${getAttribute(element, "class")} ${element.id}`);
/** @param {Element} element */
const readMessageText = (element) => readInlineText(element, 300, (child) => child.matches("button"));

/**
 * @param {Element} element
 * @returns {Message | null}
 */
function readFieldError(element) {
  const hasRedBorder =
    element.matches(FIELDS) && hasErrorClass(element) && isRed(getComputedStyle(element).borderBottomColor);
  if (element.ariaInvalid !== "true" && !hasRedBorder) return null;
  const description =
    getAria().getElementAccessibleErrorMessage(element) || getAria().getElementAccessibleDescription(element, false);
  const reason = collapseWhitespace(typeof description === "string" ? description : description.text);
  return { text: `${getName(element)}: ${reason || "invalid"}`, is_field_error: true };
}

/**
 * @param {Element} element
 * @param {Element[]} scopes
 * @returns {Message | null}
 */
function readMarkedMessage(element, scopes) {
  const isNotice = element.matches(NOTICES);
  const isPageContent = () => element.querySelector(FIELDS) || findClosest(element, "tbody > tr:not(:has(input))");
  if (findClosest(element, `${CONTROLS}, pre, code`) || (!isNotice && isPageContent())) return null;
  const hasErrorStyle = hasErrorClass(element) || (isNotice && hasRedStyle(element));
  if (!isNotice && !hasErrorStyle) return null;
  const dialog = findClosest(element, DIALOGS);
  const isInNewDialog = scopes.some((scope) => isWithin(dialog, scope));
  return {
    text: readMessageText(element),
    is_alert: element.role === "alert",
    has_error_style: hasErrorStyle,
    is_in_new_dialog: isInNewDialog,
  };
}

/**
 * Returns the marked messages in `scopes`. A mark that `filledField` already had is about its previous value.
 * @param {Element[]} scopes
 * @param {Element | null} [filledField]
 */
export function findMessages(scopes, filledField = null) {
  /** @type {Map<string, Message>} */
  const messagesByText = new Map();
  for (const scope of scopes) {
    const enclosing = findClosest(
      scope,
      (ancestor) => ancestor.matches(MESSAGE_CANDIDATES) && (ancestor === scope || ancestor.textContent.length < 300),
    );
    for (const element of compact([enclosing, ...queryAll(MESSAGE_CANDIDATES, scope).slice(0, 50)]).filter(isVisible)) {
      if (!reclassifiedElements.has(element) && isWithin(filledField, element)) continue;
      const message = readFieldError(element) ?? readMarkedMessage(element, scopes);
      if (message?.text && !messagesByText.get(message.text)?.has_error_style)
        messagesByText.set(message.text, message);
    }
  }
  return [...messagesByText.values()].slice(0, 10);
}

/**
 * Returns the short unmarked texts among `scopes` that are not in a row or a form, and do not repeat one of
 * `fieldValues`. Returns none if `trigger` is a disclosure control, whose content is not a message.
 * @param {Element[]} scopes
 * @param {Element | null} trigger
 * @param {unknown[]} fieldValues
 * @returns {Message[]}
 */
export function findUnmarkedMessages(scopes, trigger, fieldValues) {
  if (trigger?.ariaExpanded || trigger?.matches("summary, [role=tab]")) return [];
  const typedTexts = fieldValues.filter((value) => typeof value === "string").filter((value) => value.length > 3);
  const isStandalone = (/** @type {Element} */ scope) =>
    !findClosest(scope, `${ROWS}, ${CONTROLS}, pre, code, [role=log]`) &&
    !scope.querySelector(`${ROWS}, ${FIELDS}, pre`);
  return scopes
    .filter((scope) => scope.textContent.trim().length < 200 && isVisible(scope) && isStandalone(scope))
    .map(buildUnmarkedMessage)
    .filter(({ text }) => text && !typedTexts.some((value) => text.startsWith(value)))
    .slice(0, 5);
}

/**
 * @param {Element} element
 * @returns {Message}
 */
const buildUnmarkedMessage = (element) => ({
  text: readMessageText(element),
  is_unmarked: true,
  is_red: isRed(getComputedStyle(element).color),
});
