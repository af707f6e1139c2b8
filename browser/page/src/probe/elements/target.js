// Describes an element as the server's `Target`.

import { getAria, withCaches } from "../base/aria.js";
import { findClosest, getAttribute, getParent, isWithin, queryAll } from "../base/dom.js";
import { roundBox } from "../base/geometry.js";
import { collapseWhitespace, compact, takeFirst } from "../base/text.js";
import { readInlineText, readVisibleText } from "../base/visible_text.js";
import { findCharacterInputs, getFieldKind } from "./field_values.js";
import { computeIdentity, readDialogQuestion } from "./identity.js";
import { findRecordKey, getListTitle, hashFillerRows, isRecordTitle } from "./lists.js";
import {
  getButtonCaption,
  getName,
  getRawLabel,
  getSectionName,
  readPrecedingHeading,
  readPrecedingText,
} from "./names.js";
import { assignNumber, resolveNumber } from "./refs.js";
import { getRole, isControl, isShown } from "./roles.js";
import {
  computeKeyLength,
  findOwnRow,
  findRow,
  getTablePart,
  readCells,
  readColumnNames,
  readRowTexts,
} from "./rows.js";
import { findToggleGroup } from "./selection.js";
import { BUTTONS, CONTROL_ROLES, FIELDS, ROWS } from "./selectors.js";

/** @import { TargetData } from "../../protocol.js" */
/** @import { FieldKind } from "./field_values.js" */
/** @import { Identity } from "./identity.js" */

const COPIED_ATTRIBUTES = ["id", "name", "type", "class", "placeholder", "title"];
const RECORD_NUMBER = /^#?\d+$/;
const TEST_ID_ATTRIBUTES = ["data-testid", "data-test", "data-test-id", "data-cy", "data-qa"];

/**
 * Returns the field that `button` belongs to: the last one before it in a small group.
 * @param {Element} button
 */
function findAssociatedField(button) {
  for (
    let group = getParent(button), level = 0;
    group && level < 3 && group.childElementCount < 12;
    group = getParent(group), level++
  ) {
    const fields = group.querySelectorAll(FIELDS);
    if (fields.length > 4) break;
    const precedesButton = (/** @type {Element} */ field) =>
      field.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING;
    const match = [...fields].findLast((field) => precedesButton(field) && getFieldKind(field) && isShown(field));
    if (match) return match;
  }
  return null;
}

/**
 * Returns the captions of the other buttons and links in the group, one per line. None of them may replace it.
 * @param {Element} element
 */
function readSiblingCaptions(element) {
  for (
    let group = getParent(element), level = 0;
    group && level < 3 && group.childElementCount < 30;
    group = getParent(group)
  ) {
    if (group.childElementCount < 2) continue; // a single-child wrapper does not count
    const controls = queryAll(`a, ${BUTTONS}`, group);
    if (controls.length > 24) break;
    const captions = compact(
      controls.filter((other) => !isWithin(element, other) && !other.closest("tr")).map(getButtonCaption),
    );
    if (captions.length) return captions.join("\n");
    if (group.getRootNode() === document || group.getRootNode() === element.getRootNode()) level++;
  }
  return "";
}

/**
 * Returns the labels of the links in the adjacent rows that contain the label of `link`, one per line.
 * @param {Element} link
 */
function readSimilarLinkLabels(link) {
  const ownLabel = getRawLabel(link);
  const row = findClosest(link, ROWS);
  return compact([row?.previousElementSibling, row?.nextElementSibling].map((other) => other?.querySelector("a")))
    .map((other) => collapseWhitespace(getRawLabel(other)).slice(0, 60))
    .filter((label) => ownLabel && label !== ownLabel && label.includes(ownLabel))
    .join("\n");
}

/**
 * Returns the heading of the element's column. A cell of an ARIA grid with no heading has its position.
 * @param {Element} element
 */
export function readColumnHeading(element) {
  const row = findClosest(element, "tr, [role=row]");
  const column = (row && readCells(row, element).find((cell) => isWithin(element, cell.element))?.column) ?? "";
  return row?.localName === "tr" && /^column \d+$/.test(column) ? "" : column;
}

/**
 * Returns the name of the icon in a control that has no name.
 * @param {Element} element
 */
function readIconName(element) {
  for (const icon of [element, ...takeFirst(element.querySelectorAll("svg, use, i, img, span"), 6)]) {
    const source = icon.matches("img, use") ? getAttribute(icon, "src") || getAttribute(icon, "href") : "";
    const name =
      getAttribute(icon, "data-icon") ||
      getAttribute(icon, "class").match(
        /(?:icons?|\bfa|\bbi|\bmdi|lucide)-(?!solid|regular|btn|button)([a-z][a-z-]+)/,
      )?.[1] ||
      source.match(/^(?!data:).*?([a-z_-]+)(\.\w+)?$/i)?.[1];
    if (name) return name.slice(0, 60);
  }
  return "";
}

/** @param {Element} element */
function readFollowingLines(element) {
  let text = "";
  /** @type {Element | null} */
  let ancestor = element;
  for (let level = 0; ancestor && level < 4 && text.length < 200; level++) {
    for (
      let sibling = ancestor.nextElementSibling, count = 0;
      sibling && count < 6;
      sibling = sibling.nextElementSibling, count++
    ) {
      text += `\n${readVisibleText(sibling, 200, isControl)}`;
    }
    ancestor = getParent(ancestor);
  }
  return compact(text.slice(0, 300).split("\n").map(collapseWhitespace)).slice(0, 6).join("\n");
}

/** @param {Element} element */
const isPopupList = (element) => element.matches("[role=listbox], [role=menu], ul");

/** @param {Element} element */
const isStruckThrough = (element) =>
  !!element.closest("del, s") || getComputedStyle(element).textDecorationLine.includes("line-through");

/**
 * @param {Element} link
 * @param {Element} row
 */
const hasDuplicateInAdjacentRow = (link, row) =>
  compact([row.previousElementSibling, row.nextElementSibling]).some((sibling) =>
    [...sibling.querySelectorAll("a")].some((other) => getRawLabel(other) === getRawLabel(link)),
  );

/**
 * Returns `Target.attrs`: some HTML attributes, and details of the element's surroundings.
 * @param {Element} element
 * @param {string} role
 * @param {FieldKind} fieldKind
 * @param {Identity} identity
 */
function collectAttributes(element, role, fieldKind, identity) {
  /** @type {Record<string, string>} */
  const attributes = { tag: element.localName };
  const setIfPresent = (/** @type {string} */ name, /** @type {string | false | null | undefined} */ value) => {
    if (value) attributes[name] = value;
  };
  const isInRow = identity.rowTexts.length > 0;
  const hasControlRole = CONTROL_ROLES.has(role);
  for (const name of COPIED_ATTRIBUTES) setIfPresent(name, getAttribute(element, name).slice(0, 200));
  setIfPresent("testid", TEST_ID_ATTRIBUTES.map((name) => getAttribute(element, name)).find(Boolean));
  const associatedField = role === "button" && findAssociatedField(element);
  if (associatedField) attributes.field = getName(associatedField).slice(0, 200);
  const question = role === "button" && identity.dialogName !== null && readDialogQuestion(element);
  if (question) attributes.question = collapseWhitespace(question);
  const isInButtonGroup = !isInRow && !fieldKind && hasControlRole;
  setIfPresent(
    "beside",
    (role === "link" && readSimilarLinkLabels(element)) || (isInButtonGroup && readSiblingCaptions(element)),
  );
  setIfPresent("column", isInRow && readColumnHeading(element));
  const row = isInRow ? findRow(element) : null;
  if (row && readRowTexts(row, 1)[0] === identity.name) attributes.leads_row = "";
  setIfPresent("heading", !isInRow && readPrecedingHeading(element));
  setIfPresent("caption", role === "combobox" && !fieldKind && readInlineText(element, 60, isPopupList));
  setIfPresent(
    "icon",
    !identity.name && !fieldKind && (hasControlRole || role === "clickable") && readIconName(element),
  );
  const group = (
    role === "radio" ? findToggleGroup(element) : findCharacterInputs(element).at(-1)
  )?.getBoundingClientRect();
  setIfPresent("group", group && `${Math.round(group.x + scrollX)},${Math.round(group.y + scrollY)}`);
  setIfPresent("part", getTablePart(element));
  const ownRow = findOwnRow(element);
  if (ownRow) attributes.list = getListTitle(ownRow);
  if (ownRow && (role === "link" || !hasControlRole) && isRecordTitle(element, ownRow)) attributes.is_title = "";
  setIfPresent("record_key", ownRow && role === "link" && findRecordKey(element, ownRow));
  setIfPresent("around", ownRow && hashFillerRows(element, ownRow));
  setIfPresent("then", !hasControlRole && !isInRow && readFollowingLines(element));
  if (!hasControlRole && isStruckThrough(element)) attributes.struck = "";
  const classedAncestor = findClosest(getParent(element), "[class]");
  if (classedAncestor) attributes.within = getAttribute(classedAncestor, "class").slice(0, 200);
  if (element.href && /^https?:/.test(element.href) && getAttribute(element, "href") !== "#")
    attributes.href = element.href;
  return attributes;
}

/**
 * @param {Element} element
 * @returns {TargetData}
 */
export function describeElement(element) {
  const role = getRole(element);
  const identity = computeIdentity(element, role);
  const fieldKind = getFieldKind(element, role);
  const row = identity.rowTexts.length ? findRow(element) : null;
  const isRowTitle =
    row &&
    role === "link" &&
    !RECORD_NUMBER.test(identity.name) &&
    readRowTexts(row, 1)[0] === identity.name &&
    !hasDuplicateInAdjacentRow(element, row);
  const keyRow = isRowTitle ? null : row;
  const text = fieldKind || !CONTROL_ROLES.has(role) || role === "combobox" ? "" : readInlineText(element);
  const form = element.form ?? findClosest(element, "form, [role=form]");
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    number: assignNumber(element, identity),
    role,
    name: identity.name,
    text: text === identity.name ? "" : text,
    field_kind: fieldKind,
    attrs: collectAttributes(element, role, fieldKind, identity),
    row: keyRow ? identity.rowTexts : [],
    columns: keyRow ? readColumnNames(keyRow, identity.rowTexts, element) : [],
    row_key_length: keyRow ? computeKeyLength(keyRow, identity.rowTexts, element) : 0,
    dialog: identity.dialogName,
    form: form && collapseWhitespace(getAria().getElementAccessibleNameText(form, false)),
    section: getSectionName(element),
    nearby_text: readPrecedingText(element),
    box: roundBox([x + scrollX, y + scrollY, width, height]),
  };
}

/**
 * Returns the target of each element, or null if its number is stale.
 * @param {number[]} numbers
 */
export const describeElements = (numbers) =>
  withCaches(() =>
    numbers.map((number) => {
      const { element } = resolveNumber(number);
      return element ? describeElement(element) : null;
    }),
  );
