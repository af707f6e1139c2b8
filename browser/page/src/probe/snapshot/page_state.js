// The server's `Page`: what kind of page this is, and its text.

import { withCaches } from "../base/aria.js";
import { listPendingWork } from "../base/channel.js";
import { findClosest, isVisible, queryAll } from "../base/dom.js";
import { domVersion } from "../base/mutations.js";
import { memoizeByPageVersion } from "../base/page_version.js";
import { collapseWhitespace, compact, takeFirst, takeMatching } from "../base/text.js";
import { readInlineText, readVisibleText } from "../base/visible_text.js";
import { acceptsText, getFieldKind, readValue } from "../elements/field_values.js";
import { listOtherCheckedRows } from "../elements/lists.js";
import { getName } from "../elements/names.js";
import { resolveNumber } from "../elements/refs.js";
import { isShown, listOpenDialogs } from "../elements/roles.js";
import { FIELDS, MAIN_REGIONS } from "../elements/selectors.js";
import { describeElement } from "../elements/target.js";
import { readShownValue } from "../widgets/values.js";
import { readTextWithTables } from "./table_text.js";

/** @import { Page, ProbeApi } from "../../protocol.js" */

const LANDMARKS =
  "main, nav, form, aside, table, dialog[open], [role=main], [role=navigation], [role=dialog], [role=tablist], [role=grid]";

/**
 * The labels of the fields, valid until the DOM changes.
 * @type {{ domVersion: number, labels: Map<Element, string> } | null}
 */
let labelCache = null;

/**
 * A sign-in page asks for one password, code or user name, and has few other fields.
 * @param {Element[]} fields
 */
function detectCredentialPrompt(fields) {
  const textFields = fields.filter((field) => acceptsText(field) && field.type !== "search");
  const passwordInputs = textFields.filter((field) => getFieldKind(field) === "password");
  if (textFields.length > 4 && !textFields.every((field) => field.maxLength === 1)) return "";
  if (passwordInputs.length === 1) return passwordInputs[0].autocomplete?.includes("new-password") ? "" : "password";
  if (passwordInputs.length) return "";
  if (textFields.some((field) => getFieldKind(field) === "code")) return "code";
  return textFields.length === 1 && textFields[0].autocomplete?.includes("username") ? "user" : "";
}

/** @param {Element[]} fields */
function readFieldLabels(fields) {
  const cachedLabels = labelCache?.domVersion === domVersion ? labelCache.labels : null;
  const labels = new Map(fields.map((field) => [field, cachedLabels?.get(field) ?? getName(field).slice(0, 120)]));
  labelCache = { domVersion, labels };
  return compact([...labels.values()]);
}

/**
 * A lower rank is more likely the main heading.
 * @param {Element} heading
 */
function rankHeading(heading) {
  const isPeripheral =
    findClosest(heading, "header, nav, aside, footer, [role=banner], [role=dialog], dialog") &&
    !findClosest(heading, MAIN_REGIONS);
  return (isPeripheral ? 10 : 0) + Number(heading.ariaLevel ?? heading.localName[1] ?? 2);
}

/** Returns the visible headings, the main one first. */
function readHeadings() {
  const headings = takeMatching(queryAll("h1, h2, h3, [role=heading]"), 20, isVisible);
  if (!headings.length) return [];
  const mainHeading = headings.reduce((best, heading) => (rankHeading(heading) < rankHeading(best) ? heading : best));
  return compact([mainHeading, ...headings].map((heading) => readInlineText(heading, 120)));
}

/** @param {Element} element */
const formatRegion = (element) =>
  `${element.role ?? element.localName} ${collapseWhitespace(element.ariaLabel ?? "")}`.trim();

/** @param {Element} field */
const isListBox = (field) => field instanceof HTMLSelectElement && (field.multiple || field.size > 1);

/** @param {Element} listBox */
function formatListBox(listBox) {
  const labels = takeFirst(listBox.options ?? [], 20).map((option) => option.label.slice(0, 120));
  return `${getName(listBox).slice(0, 120)}: ${labels.join(", ")}`;
}

/** @returns {Page} */
function computePageState() {
  const fields = takeMatching(queryAll(FIELDS), 40, isShown);
  return {
    url: location.href,
    title: document.title.slice(0, 200),
    headings: readHeadings(),
    labels: readFieldLabels(fields),
    regions: compact([...takeMatching(queryAll(LANDMARKS), 20, isVisible), ...listOpenDialogs()].map(formatRegion)),
    text: document.body ? readVisibleText(document.body, 8000) : "",
    list_boxes: fields.filter(isListBox).map(formatListBox),
    credential_prompt: detectCredentialPrompt(fields),
    checked_rows: listOtherCheckedRows(),
    filled_field_count: fields.filter((field) => acceptsText(field) && readValue(field)).length,
    pending_work: listPendingWork().slice(0, 20),
  };
}

export const getPageState = memoizeByPageVersion(computePageState);

export const readPage = () => withCaches(getPageState);

/** @type {ProbeApi["readText"]} */
export const readText = (number, maxLength) =>
  withCaches(() => {
    const element = number
      ? resolveNumber(number, { allowsTextChange: true }).element
      : (document.body ?? document.documentElement);
    if (!element) return null;
    const text = getFieldKind(element)
      ? (readShownValue(element) ?? "")
      : readTextWithTables(element, maxLength) || getName(element);
    return { text: text.slice(0, maxLength), target: number ? describeElement(element) : null, page: getPageState() };
  });
