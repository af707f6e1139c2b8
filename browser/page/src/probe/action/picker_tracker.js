// Follows a picker that is operated click by click, so that a draft can fold those clicks into one fill.

import { findClosest, getFocusedElement, isWithin } from "../base/dom.js";
import { readInlineText } from "../base/visible_text.js";
import { describeMonth, listDayElements, listMonths } from "../widgets/calendar.js";
import { findFrame, findGroup, listTextInputs, listValueRuns } from "../widgets/display.js";
import { listOptions, readOptionLabel } from "../widgets/options.js";
import { listPopups } from "../widgets/popups.js";
import { listSegments, readSegmentValues } from "../widgets/segments.js";
import { isPresented } from "../widgets/text_runs.js";

/** @import { PickerEvent } from "../../protocol.js" */
/** @import { ActionContext } from "./context.js" */

const MAX_LABEL_COUNT = 100;

/** @type {{ opener: Element, frame: Element, popups: Element[], initialTexts: string[] } | null} */
let openPicker = null;

/**
 * Returns the popups that earlier input to `element` opened.
 * @param {Element} element
 */
export const listOpenPopups = (element) => (openPicker && isWithin(element, openPicker.frame) ? openPicker.popups : []);

/**
 * @param {Element} opener
 * @param {Element} frame
 * @param {Element[]} popups
 */
function readShownValues(opener, frame, popups) {
  const segments = listSegments(frame);
  if (segments.length) return readSegmentValues(segments);
  const texts = listValueRuns(findGroup(frame), opener, popups).map(({ text }) => text);
  return [...texts, ...listTextInputs(frame).map((input) => input.value ?? "")].filter(Boolean);
}

/**
 * Returns what input to `element` means for the open picker, if anything. The input may close the picker.
 * @param {Element} element
 * @returns {PickerEvent | null}
 */
export function classifyPickerInput(element) {
  const popups = openPicker?.popups.filter((popup) => popup.isConnected && isPresented(popup)) ?? [];
  const popup = popups.find((root) => isWithin(element, root));
  if (!popup) return popups.length && isWithin(element, openPicker?.frame ?? null) ? { kind: "other" } : null;
  const language = findClosest(element, "[lang]")?.getAttribute("lang") ?? "";
  const months = listMonths(popup);
  for (const days of months) {
    const dayIndex = days.findIndex((day) => listDayElements(day).includes(element));
    if (dayIndex >= 0) return { kind: "day", label: String(dayIndex + 1), ...describeMonth(days), language };
  }
  const options = months.length ? [] : listOptions(popup, { isPopup: true });
  const option = options.findLast((candidate) => isWithin(element, candidate));
  return option ? { kind: "option", label: readOptionLabel(option) } : { kind: "other" };
}

/**
 * Returns the state of the open list in which a key is about to be pressed, if there is one.
 * @returns {PickerEvent | null}
 */
export function describeKeyInput() {
  const focused = getFocusedElement();
  if (!openPicker || !isWithin(focused, openPicker.frame)) return null;
  const options = listPopups(openPicker.opener, openPicker.frame, openPicker.popups).flatMap((popup) =>
    listOptions(popup, { isPopup: true }),
  );
  const labels = options.slice(0, MAX_LABEL_COUNT).map(readOptionLabel);
  return labels.length ? { kind: "key", label: focused?.value ?? "", option_labels: labels } : null;
}

/**
 * Returns the action's event, with the values that the widget shows after it. `newElements` are those that it revealed.
 * @param {ActionContext} action
 * @param {Element[]} newElements
 * @returns {PickerEvent | null}
 */
export function reportPickerEvent({ element, pickerEvent }, newElements) {
  if (openPicker && pickerEvent) {
    const { opener, frame, popups, initialTexts } = openPicker;
    openPicker.popups = listPopups(opener, frame, [...popups, ...newElements]);
    const values = frame.isConnected ? readShownValues(opener, frame, [...popups, ...openPicker.popups]) : [];
    const isEcho = (/** @type {Element} */ part) =>
      !popups.some((popup) => isWithin(part, popup)) && part.textContent.length < 200;
    if (pickerEvent.kind === "key") values.push(...newElements.filter(isEcho).map((part) => readInlineText(part)));
    return { ...pickerEvent, shown_values: values.filter((value) => !initialTexts.includes(value)) };
  }
  if (!element?.isConnected || !(newElements.length || element.ariaExpanded === "true")) return null;
  const frame = findFrame(element);
  const popups = listPopups(element, frame, newElements);
  if (!popups.length) return null;
  const initialTexts = listValueRuns(findGroup(frame), element, popups).map(({ text }) => text);
  openPicker = { opener: element, frame, popups, initialTexts };
  return { kind: "open" };
}
