// How a field takes a value, and the value that it holds.

import { getAria } from "../base/aria.js";
import { findClosest, getAttribute, getParent, hasArea, isVisible, queryAll } from "../base/dom.js";
import { passwordFields } from "../base/element_sets.js";
import { LEXICON } from "../base/lexicon.js";
import { collapseWhitespace } from "../base/text.js";
import { readVisibleText } from "../base/visible_text.js";
import { getSemanticRole, isEditor } from "./roles.js";
import { FIELDS } from "./selectors.js";

/** @typedef {"" | "text" | "password" | "code" | "editor" | "select" | "list" | "check" | "choice" | "stepped" | "slider" | "file"} FieldKind */

const MAX_BOX_WIDTH = 64;

/** @param {FieldKind} kind */
export const isToggleKind = (kind) => kind === "check" || kind === "choice";
/** @param {FieldKind} kind */
export const isSecretKind = (kind) => kind === "password" || kind === "code";
/** @param {Element} element */
export const isNativeToggle = (element) => /checkbox|radio/.test(element.type ?? "");
/** @param {Element} element */
export const acceptsText = (element) => /^(text|password|code|editor)$/.test(getFieldKind(element));
/** @param {HTMLOptionElement} option */
export const getOptionLabel = (option) => collapseWhitespace(option.label);

/**
 * A code editor receives keys in an invisible textarea and renders the text itself. Returns where it renders it.
 * @param {Element} element
 */
export function findEditorSurface(element) {
  if (element.editContext && !element.textContent) return getParent(element);
  if (element.localName !== "textarea") return null;
  const isTiny = (/** @type {Element} */ box) =>
    box.clientHeight <= 4 || box.clientWidth <= (getComputedStyle(box).opacity === "0" ? 30 : 10);
  const parent = getParent(element);
  if (!parent) return null;
  const isClipped = isTiny(parent) && getComputedStyle(parent).overflow === "hidden";
  if (!(isClipped || isTiny(element)) || !isVisible(element)) return null;
  const surface = isClipped ? getParent(parent) : parent;
  return surface && surface !== document.body && !isTiny(surface) && surface.querySelectorAll(FIELDS).length === 1
    ? surface
    : null;
}

/** @param {Element} element */
const isEditorGutter = (element) => /gutter|line-?number|measure/i.test(getAttribute(element, "class"));

/** @param {Element} element */
function readEditorText(element) {
  const surface = findEditorSurface(element);
  if (surface) return readVisibleText(surface, 1_000_000, isEditorGutter);
  return (element.innerText ?? "")
    .replace(/[\u200b\ufeff]/g, "")
    .replaceAll("\u00a0", " ")
    .replace(/\n+$/, "");
}

/**
 * A framework that sets `aria-checked` on an input may cancel the native toggle, so the attribute takes precedence.
 * @param {Element} element
 */
export const getCheckedState = (element) =>
  (element.role && element.ariaChecked) || String(getAria().getAriaChecked(element));

/**
 * @param {HTMLInputElement} input
 * @returns {FieldKind}
 */
function getInputKind(input) {
  const { type } = input;
  if (type === "password") passwordFields.add(input);
  if (/^(button|submit|reset|image)$/.test(type)) return "";
  if (type === "range" && input.readOnly && input.ariaValueNow) return "slider"; // a script moves it
  if (/^(date|time|datetime-local|month|week|color|range)$/.test(type)) return "stepped";
  if (type === "checkbox") return "check";
  if (type === "radio") return "choice";
  if (type === "file") return "file";
  // Sites also set `new-password` on ordinary fields, to switch autofill off.
  const description = `${input.name} ${input.id} ${input.labels?.[0]?.textContent}`;
  if (
    passwordFields.has(input) ||
    /current-password/.test(input.autocomplete) ||
    (/new-password/.test(input.autocomplete) &&
      LEXICON.PASSWORD_NAME.test(`${description} ${input.ariaLabel} ${input.placeholder}`)) ||
    getComputedStyle(input).getPropertyValue("-webkit-text-security") !== "none"
  )
    return "password";
  return LEXICON.ONE_TIME_CODE_NAME.test(`${input.autocomplete} ${description}`) ? "code" : "text";
}

/**
 * Returns how `element` takes a value, or "" if it is not a field.
 * @param {Element} element
 * @param {string | null} [role]
 * @returns {FieldKind}
 */
export function getFieldKind(element, role = getSemanticRole(element)) {
  if (element.localName === "select") return element.multiple ? "list" : "select";
  if (element.localName === "input") return getInputKind(/** @type {HTMLInputElement} */ (element));
  if (element.localName === "textarea") return findEditorSurface(element) ? "editor" : "text";
  if (isEditor(element) || element.editContext) return "editor";
  if (role === "checkbox" || role === "switch" || role === "menuitemcheckbox") return "check";
  if (role === "radio" || role === "menuitemradio") return "choice";
  return role === "slider" || role === "spinbutton" ? "slider" : "";
}

/**
 * Returns the one-character inputs, from `element` onwards, across which a code is typed.
 * @param {Element} element
 */
export function findCharacterInputs(element) {
  const isCharacterInput = (/** @type {Element} */ input) =>
    input.maxLength === 1 ||
    (input.clientWidth <= MAX_BOX_WIDTH &&
      input.clientWidth === element.clientWidth &&
      /^(1|20|)$/.test(getAttribute(input, "size")) &&
      !input.labels?.length &&
      input.type !== "number");
  if (element.localName !== "input" || !isCharacterInput(element)) return [];
  const listInputs = (/** @type {Element} */ root) =>
    queryAll(FIELDS, root).filter((input) => isVisible(input) && hasArea(input));
  const group = findClosest(getParent(element), (ancestor) => listInputs(ancestor).length > 1);
  const row =
    element.maxLength === 1
      ? queryAll("input[maxlength='1']")
      : group && !group.textContent.trim().replace(/[-–]/g, "")
        ? listInputs(group)
        : [];
  const isCode = row.length >= (element.maxLength === 1 ? 2 : 4) && row.every(isCharacterInput);
  return isCode ? row.slice(row.indexOf(element)) : [];
}

/**
 * Returns the value of a field, or `aria-pressed` of another element.
 * @param {Element} element
 * @param {FieldKind} [kind]
 * @returns {string | null}
 */
export function readValue(element, kind = getFieldKind(element)) {
  switch (kind) {
    case "check":
    case "choice":
      return getCheckedState(element);
    case "select":
      return collapseWhitespace(element.selectedOptions?.[0]?.label ?? "");
    case "list":
      return JSON.stringify([...(element.selectedOptions ?? [])].map(getOptionLabel));
    case "file":
      return [...(element.files ?? [])].map((file) => file.name).join(", ");
    case "editor":
      return readEditorText(element);
    case "slider":
      return getAttribute(element, "aria-valuenow");
    case "":
      return element.ariaPressed;
    default:
      return element.value ?? null;
  }
}
