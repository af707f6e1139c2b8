// The record of a list that a loop is at. The steps that act on that record search only within it.

import { isWithin } from "../base/dom.js";
import { editedRows } from "../base/element_sets.js";
import { readInlineText } from "../base/visible_text.js";

/** @type {{ elements: Element[], text: string } | null} */
let markedRecord = null;

/** @param {Element[]} elements */
export const readRawText = (elements) => elements.map((element) => element.textContent).join("");

/** @param {Element[]} elements */
export function setMarkedRecord(elements) {
  markedRecord = { elements, text: readRawText(elements) };
}

/** A framework may reuse the marked elements for another record, so a change of their text removes the mark. */
const isMarkIntact = () =>
  !!markedRecord?.elements.every((element) => element.isConnected) &&
  readRawText(markedRecord.elements) === markedRecord.text;

/**
 * Keeps the mark on a row that has changed, if it still shows `texts` or input has edited it. Returns whether it does.
 * @param {string[]} texts
 */
export function renewMark(texts) {
  const elements = markedRecord?.elements ?? [];
  const fieldValues = elements.flatMap((element) => [...element.querySelectorAll("input")].map(({ value }) => value));
  const words = (/** @type {string} */ text) => ` ${text.match(/[\p{L}\p{N}]+/gu)?.join(" ")} `;
  const shownWords = words([...elements.map((element) => readInlineText(element, 10_000)), ...fieldValues].join(" "));
  const isSameRecord =
    elements.some((element) => editedRows.has(element)) || texts.every((text) => shownWords.includes(words(text)));
  const isKept = elements.length > 0 && elements.every((element) => element.isConnected) && isSameRecord;
  setMarkedRecord(isKept ? elements : []);
  return isKept;
}

/** @param {Element} element */
export const isInMarkedRecord = (element) =>
  !!markedRecord?.elements.some((part) => isWithin(element, part)) && isMarkIntact();
