// The context of an action: the fields, text, identifiers and list state around its element. A replay compares this
// with the recording before a commit, a pick or a read.

import { withCaches } from "../base/aria.js";
import { callHook, listPendingWork } from "../base/channel.js";
import { findClosest, getAttribute, isElement, isWithin, queryAll } from "../base/dom.js";
import { domVersion, startObserving } from "../base/mutations.js";
import { compact, takeFirst } from "../base/text.js";
import { waitForActivity } from "../base/timing.js";
import { readStoredItems } from "../base/web_storage.js";
import { acceptsText, getFieldKind, getOptionLabel, isSecretKind, readValue } from "../elements/field_values.js";
import { getButtonCaption } from "../elements/names.js";
import { getConnectedElement } from "../elements/refs.js";
import { findRow } from "../elements/rows.js";
import { DIALOGS, FIELDS, ROWS } from "../elements/selectors.js";
import { readFieldStates } from "../snapshot/form_state.js";
import { readListState } from "../snapshot/list_state.js";
import { readTextLines } from "../snapshot/text_zones.js";
import { getKeyboardTarget, isPassiveKind, listActedElements } from "./history.js";

/** @import { ContextData, ProbeApi, ReceivedRecord } from "../../protocol.js" */

const MAX_MARKUP_LENGTH = 300_000;

/** The `domVersion` at which the context was last read. */
let lastDomVersion = -1;

/**
 * Returns the row of `target` if it is one record among several, and not a row of a form's layout.
 * @param {Element} target
 */
function findRecordRow(target) {
  const row = findRow(target);
  if (!row?.parentNode || !target.form || isWithin(target.form, row)) return row;
  const isDuplicate = (/** @type {Element} */ other) =>
    other !== target && getButtonCaption(other) === getButtonCaption(target) && other.type === target.type;
  return !target.matches(FIELDS) && queryAll(target.localName, row.parentNode).some(isDuplicate) ? row : null;
}

/**
 * Returns the attribute values by which `element` and its row identify a record or an option.
 * @param {Element} element
 */
function readIdentifiers(element) {
  if (isSecretKind(getFieldKind(element))) return {};
  const row = findClosest(element, ROWS) ?? findRow(element);
  const relatedElements =
    row && row.textContent.length < 2000 ? [row, ...queryAll("a, form, input, button", row).slice(0, 12)] : [];
  /** @type {Record<string, string>} */
  const identifiers = {};
  for (const [index, { attributes }] of [element, ...relatedElements].entries()) {
    for (const { name, value } of attributes) {
      if (/^(id|href|action|formaction|value|onclick|(data|hx|phx|wire)[-:].*)$/.test(name) && value.length < 300)
        identifiers[`${index}:${name}`] = value;
    }
  }
  if (acceptsText(element) && readValue(element)) identifiers["previous value"] = "present";
  for (const option of takeFirst(element.options ?? [], 1000))
    identifiers[`option:${getOptionLabel(option)}`] = option.value;
  return identifiers;
}

/** @returns {ReceivedRecord[]} */
const takeDataRecords = () => (callHook("takeReceivedData")?.match(/.+/g) ?? []).map((line) => JSON.parse(line));

/** @type {ProbeApi["takeReceivedData"]} */
export const takeReceivedData = async (waitsForActivity) => {
  startObserving();
  if (waitsForActivity) await waitForActivity(50);
  return { data: takeDataRecords(), pending: listPendingWork() };
};

/**
 * Returns the start of the markup of `root`. An inline script may have megabytes, which `outerHTML` would all serialize.
 * @param {Element} root
 * @param {Element[]} largeScripts
 */
function readMarkup(root, largeScripts) {
  let markup = "";
  const appendNode = (/** @type {Node} */ node) => {
    if (markup.length >= MAX_MARKUP_LENGTH) return;
    if (!isElement(node)) markup += node.nodeValue?.slice(0, MAX_MARKUP_LENGTH);
    else if (!largeScripts.some((script) => node.contains(script))) markup += node.outerHTML;
    else {
      markup += `<${[...node.attributes].map(({ value }) => value).join(" ")}>`;
      node.childNodes.forEach(appendNode);
    }
  };
  appendNode(root);
  return markup;
}

/** Returns the words with a digit in the document's markup and storage. A value among them is not a generated one. */
function readEmbeddedIdentifiers() {
  const isSmall = !document.getElementsByTagName("*")[3000];
  const parts = isSmall
    ? [document.documentElement]
    : [document.head, /** @type {Element | undefined} */ (document.body?.cloneNode()), ...document.scripts];
  const largeScripts = [...document.scripts].filter((script) => (script.firstChild?.nodeValue ?? "").length > 50_000);
  const texts = [...compact(parts).map((part) => readMarkup(part, largeScripts)), ...readStoredItems().values()];
  const words = texts.flatMap((text) => text?.slice(0, MAX_MARKUP_LENGTH).match(/[\w.+/=-]{8,}/g) ?? []);
  return compact(words.filter((word) => /\d|[a-z][A-Z].*[a-z][A-Z]/.test(word))).join(" ");
}

/**
 * `depth` is "identifiers" for the element alone, "request" to add what explains a request, or "page" for all.
 * @param {Element | null} target
 * @param {string} depth
 */
function buildContext(target, depth) {
  /** @type {ContextData} */
  const context = { url: location.href, identifiers: target ? readIdentifiers(target) : {} };
  if (depth === "identifiers") return context;
  context.meta_tags = [...document.querySelectorAll("meta[name][content]")].map((tag) => [
    getAttribute(tag, "name"),
    getAttribute(tag, "content"),
  ]);
  context.data = takeDataRecords();
  context.embedded = lastDomVersion !== domVersion || depth === "page" ? readEmbeddedIdentifiers() : null;
  lastDomVersion = domVersion;
  if (depth === "request") return context;
  const scope = target && (findClosest(target, DIALOGS) ?? target.form ?? findClosest(target, "form, [role=form]"));
  const row = target && findRecordRow(target);
  context.fields = readFieldStates(target, scope, row);
  context.lines = readTextLines(target, row && !isWithin(scope, row) ? null : scope, row, listActedElements(target));
  context.list_state = readListState(target ?? document.documentElement);
  context.in_row = !!row;
  context.in_dialog = !!scope?.matches(DIALOGS);
  return context;
}

/** @type {ProbeApi["readContext"]} */
export const readContext = (number) =>
  withCaches(() => {
    const element = number ? getConnectedElement(number) : getKeyboardTarget();
    return buildContext(element?.isConnected ? element : null, "page");
  });

/**
 * Returns the context of an action of `kind`. Typing into a field needs no comparison of the whole page.
 * @param {Element | null} element
 * @param {string} kind
 * @param {string | undefined} depth
 */
export function readActionContext(element, kind, depth) {
  if (!depth || isPassiveKind(kind)) return null;
  const isTyping = /^(fill|type)$/.test(kind) && (!element || !/select|check|choice|list/.test(getFieldKind(element)));
  return buildContext(element, isTyping && depth === "page" ? "request" : depth);
}
