// The value of any field or widget, as a user reads it.

import { withCaches } from "../base/aria.js";
import { getParent, isWithin } from "../base/dom.js";
import { valueReaders, widgetFrames } from "../base/element_sets.js";
import { findCharacterInputs, getFieldKind, readValue } from "../elements/field_values.js";
import { getConnectedElement } from "../elements/refs.js";
import { readSelection } from "./display.js";

/** @param {string[]} values */
export const serializeValues = (values) => (values.length > 1 ? JSON.stringify(values) : (values[0] ?? ""));

/**
 * Returns the value that `element` shows. A select may display it beside an input that holds only the filter text.
 * @param {Element} element
 */
export function readShownValue(element) {
  const readWidgetValue = valueReaders.get(element);
  if (readWidgetValue) return readWidgetValue();
  const kind = getFieldKind(element);
  const value = readValue(element, kind);
  const isSelect = element.role === "combobox" && (!kind || (kind === "text" && !value));
  return isSelect ? serializeValues(readSelection(element)) : value;
}

/**
 * Makes `element` read as the whole code that is typed across the boxes from it onwards.
 * @param {Element} element
 */
export function joinCharacterInputs(element) {
  const readCode = () => findCharacterInputs(element).map((input) => input.value);
  valueReaders.set(element, () => readCode().join(""));
  for (const input of findCharacterInputs(element)) widgetFrames.set(input, false);
}

/**
 * Treats the box around `input` as its widget if that shows nothing but the value, as a code's drawn characters do.
 * @param {Element} input
 */
export function registerValueMirror(input) {
  const value = input.localName === "input" ? (input.value ?? "") : "";
  let box = getParent(input);
  for (let level = 0; box && value.length > 3 && level < 3; box = getParent(box), level++) {
    const text = box.textContent.replace(/[\s-]/g, "");
    if (text === value) widgetFrames.set(box, false);
    if (text) return;
  }
}

/** @param {number[]} numbers */
export const readValues = (numbers) =>
  withCaches(() => numbers.map(getConnectedElement).map((element) => element && readShownValue(element)));

/**
 * Returns the frames of the widgets that fills have set, other than those around `target`.
 * @param {Element | null} target
 */
export function listWidgetFrames(target) {
  for (const frame of widgetFrames.keys()) if (!frame.isConnected) widgetFrames.delete(frame);
  return [...widgetFrames.keys()].filter((frame) => !isWithin(target, frame));
}

/**
 * Returns those that a comparison leaves out. What they display is a value, which the run reads back by itself.
 * @param {Element | null} target
 */
export const listUncomparedFrames = (target) => listWidgetFrames(target).filter((frame) => !widgetFrames.get(frame));
