// The state of a fill that takes several gestures. The server decides each gesture from what `describeWidget` reports.

import {
  findClosest,
  getAttribute,
  getFocusedElement,
  getParent,
  hasArea,
  isElement,
  isUncollapsed,
  isVisible,
  isWithin,
  queryAll,
} from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { flushMutations } from "../base/mutations.js";
import { compact, hasLetterOrDigit } from "../base/text.js";
import { getButtonCaption, getName } from "../elements/names.js";
import { isDisabled, isReadOnly } from "../elements/roles.js";
import { findToggleGroup } from "../elements/selection.js";
import { BUSY_INDICATORS, BUTTONS } from "../elements/selectors.js";
import { describeMonth, isDayDisabled, isDaySelected, listMonths, listPagers } from "../widgets/calendar.js";
import {
  findFrame,
  findGroup,
  findRangeFrame,
  findRemoveControl,
  listTextInputs,
  listValueRuns,
} from "../widgets/display.js";
import {
  allowsSeveral,
  findExpander,
  findOptionCheckbox,
  getExpandedState,
  getOptionIndent,
  getOptionList,
  isOptionDisabled,
  isOptionSelected,
  listOptionAliases,
  listOptions,
  readOptionLabel,
} from "../widgets/options.js";
import { listPopups } from "../widgets/popups.js";
import { findSegmentGroup, listSegments, readSegmentValues } from "../widgets/segments.js";
import { isPresented, listTextRuns } from "../widgets/text_runs.js";
import { serializeValues } from "../widgets/values.js";
import { findHiddenElements } from "./baseline.js";
import { listOpenPopups } from "./picker_tracker.js";

/** @import { InputPlan, OptionState, WidgetState } from "../../protocol.js" */
/** @import { ActionContext } from "./context.js" */

const MAX_PAGE_ELEMENT_COUNT = 200_000;
const MAX_LOADING_TIMER_DELAY = 2500;
const MAX_FADE_CANDIDATE_COUNT = 300;
const TOP_LEVELS = ":scope > *, :scope > :only-child > *";

/**
 * A select with no filter may keep an input for the focus, in which a typed letter jumps to an option and selects it.
 * @param {Element} input
 */
const takesTyping = (input) => !isReadOnly(input) && !isDisabled(input) && getAttribute(input, "inputmode") !== "none";

const removeSpaces = (/** @type {string} */ text) => text.replaceAll(" ", "");

export class WidgetSession {
  /** @type {Element[]} The elements that the server has been told of, by id. */
  parts = [];
  /** @type {Map<Element, number>} */
  #idsByPart = new Map();
  /** @type {Element[]} */
  popups = [];
  /** @type {Set<string>} The labels of the options that were clicked. */
  chosenLabels = new Set();
  /** @type {Set<string>} The labels of all the options that were listed. */
  #knownLabels = new Set();
  /** @type {Set<Element>} The elements outside the widget that may show its new value. */
  #echoes = new Set();
  #wasExpanded = false;
  #hasMultipleList = false;
  /** @type {Set<Element>} Every popup that has been open. */
  #knownPopups = new Set();
  /** @type {Element[]} The popups that are still drawn although the markup says that they have closed. */
  #fadingPopups = [];
  /** @type {Set<Element>} The transparent elements that have been waited for. */
  #awaitedElements = new Set();

  /**
   * @param {ActionContext} action
   * @param {Element} element
   * @param {InputPlan["widget"]} kind
   */
  constructor(action, element, kind) {
    this.action = action;
    this.element = element;
    this.isInline = kind === "choices" || kind === "calendar";
    const isToggle = kind === "choices" && element.matches("input, [role=radio], [role=checkbox]");
    const segmentGroup = kind === "segments" && findSegmentGroup(element);
    this.frame =
      (isToggle && findToggleGroup(element)) ||
      segmentGroup ||
      (kind === "range" && findRangeFrame(element)) ||
      (this.isInline ? element : findFrame(element));
    this.group = findGroup(this.frame);
    const isCheap = this.isInline || !!segmentGroup;
    this.hiddenElements = isCheap ? [] : [...findHiddenElements(MAX_PAGE_ELEMENT_COUNT, isPresented).elements];
    this.earlierPopups = listOpenPopups(element);
    this.initialTexts = new Set(this.isInline ? [] : listValueRuns(this.group, element).map(({ text }) => text));
  }

  /** @param {Element} part */
  getId(part) {
    return this.#idsByPart.getOrInsertComputed(part, () => this.parts.push(part) - 1);
  }

  #listChangedElements() {
    flushMutations();
    const { addedNodes, textChanges } = this.action;
    return compact(
      [...addedNodes.keys(), ...textChanges.keys()].map((node) => (isElement(node) ? node : getParent(node))),
    );
  }

  /** A calendar that is rendered together with a hover or focus effect is not among the action's own changes. */
  #listHoverCalendars() {
    const { hoverChangedNodes, hoverAddedNodes } = this.action;
    const children = [...hoverChangedNodes].filter(isElement).flatMap((parent) => [...parent.children]);
    return children.filter((child) => hoverAddedNodes.has(child) && listMonths(child).length > 0);
  }

  #updatePopups() {
    const { element, frame, action } = this;
    if (this.isInline) return;
    const candidates = [...this.earlierPopups, ...this.hiddenElements, ...this.#listChangedElements()];
    this.popups = listPopups(element, frame, [...candidates, ...this.#listHoverCalendars()]);
    // A popup may also be hidden by its position or its size.
    const expandedState = findClosest(element, (owner) => isWithin(owner, frame) && owner.ariaExpanded)?.ariaExpanded;
    if (!this.popups.length && expandedState === "true")
      this.popups = listPopups(element, frame, action.attributeChanges.keys());
    for (const popup of this.popups) this.#knownPopups.add(popup);
    this.#fadingPopups = this.#wasExpanded && expandedState === "false" ? this.popups.splice(0) : [];
    this.#wasExpanded ||= expandedState === "true";
  }

  #listOutsideChanges() {
    const { attributeChanges, hoverChangedNodes } = this.action; // a change on focus is among the latter
    const changed = [
      ...this.#listChangedElements(),
      ...attributeChanges.keys(),
      ...[...hoverChangedNodes].filter(isElement),
    ];
    return changed.filter((part) => part.isConnected && !isWithin(part, this.frame) && !isWithin(this.frame, part));
  }

  /** Whether the page has changed outside the widget, as it does when a popup is about to appear. */
  mayBeOpening() {
    return !(this.isInline || this.#fadingPopups.length) && this.#listOutsideChanges().length > 0;
  }

  /** Returns the changed elements that are about to fade in, each only once while it stays transparent. */
  takeTransparentElements() {
    const isAboutToAppear = (/** @type {Element} */ part) => {
      const { opacity, transitionDuration, animationName } = getComputedStyle(part);
      const isAnimated = transitionDuration !== "0s" || animationName !== "none";
      return opacity === "0" && isAnimated && isVisible(part);
    };
    const changed = this.#listOutsideChanges();
    const parts = changed
      .slice(0, MAX_FADE_CANDIDATE_COUNT)
      .flatMap((part) => [part, ...part.querySelectorAll(TOP_LEVELS)]);
    const transparent = new Set(parts.filter((part) => hasLetterOrDigit(part.textContent) && isAboutToAppear(part)));
    const newElements = [...transparent.difference(this.#awaitedElements)];
    this.#awaitedElements = transparent;
    return newElements;
  }

  /** Returns the element around the frame and the chips, which may be beside it. */
  findChipArea() {
    const chips = this.isInline ? [] : this.#listRuns().filter((run) => findRemoveControl(run, this.element));
    const area = findClosest(this.frame, (ancestor) => chips.every((chip) => isWithin(chip.element, ancestor)));
    return area && isWithin(area, this.group) ? area : this.frame;
  }

  isFadingOut() {
    return this.#fadingPopups.some((popup) => popup.isConnected && listTextRuns(popup).length > 0);
  }

  /** Returns the text runs that show the value: those in the frame, and new ones or chips around it. */
  #listRuns() {
    const { element, frame, chosenLabels } = this;
    const showsChoice = (/** @type {string} */ text) => [...chosenLabels].some((label) => text.includes(label));
    const runs = listValueRuns(this.group, element, [...this.#knownPopups]).filter(
      (run) =>
        (hasLetterOrDigit(run.text) || chosenLabels.has(run.text)) &&
        (isWithin(run.element, frame) ||
          (showsChoice(run.text) && !this.initialTexts.has(run.text)) ||
          findRemoveControl(run, element)),
    );
    if (runs.some(({ text }) => showsChoice(text)) || showsChoice(element.value ?? "")) return runs;
    const echoes = [...this.#echoes].filter((echo) => echo.isConnected && isPresented(echo));
    return [...runs, ...echoes.flatMap((echo) => listTextRuns(echo).filter(({ text }) => showsChoice(text)))];
  }

  /** Returns the texts that the widget shows as its value. */
  readValues() {
    const { element, frame } = this;
    const segments = listSegments(frame);
    if (segments.length && !this.isInline) return readSegmentValues(segments);
    if (this.isInline) return this.#readInlineValues();
    const runs = this.#listRuns();
    const isCaption = (/** @type {(typeof runs)[0]} */ run) =>
      this.initialTexts.has(run.text) && !this.#knownLabels.has(run.text) && !findRemoveControl(run, element);
    const inputs = listTextInputs(frame).filter((input) => !this.popups.some((popup) => isWithin(input, popup)));
    const inputValues = inputs.map((input) => input.value ?? "").filter(Boolean);
    const valueRuns = runs.filter((run) => !isCaption(run));
    const texts = (valueRuns.length || inputValues.length ? valueRuns : runs).map(({ text }) => text);
    return [
      ...compact(texts),
      ...inputValues.filter((value) => !texts.map(removeSpaces).includes(removeSpaces(value))),
    ];
  }

  #readInlineValues() {
    const months = listMonths(this.frame);
    const describeDay = (/** @type {Element[]} */ days, /** @type {Element} */ day) =>
      `${days.indexOf(day) + 1} ${describeMonth(days).header}`;
    if (months.length) return months.flatMap((days) => days.filter(isDaySelected).map((day) => describeDay(days, day)));
    const options = listOptions(this.frame, { isPopup: false });
    const labels = options.map(readOptionLabel);
    if (isRating(labels)) return [String(options.findLastIndex(isOptionSelected) + 1)];
    return labels.filter((_, index) => isOptionSelected(options[index]));
  }

  /**
   * @param {Element} option
   * @param {string} label
   * @returns {OptionState}
   */
  #describeOption(option, label) {
    const isExpanded = getExpandedState(option);
    const checkbox = findOptionCheckbox(option);
    const list = getOptionList(option);
    const link = option.matches("a") ? option : option.querySelector("a");
    this.#knownLabels.add(label);
    return {
      id: this.getId(option),
      label,
      aliases: listOptionAliases(option),
      indent: getOptionIndent(option),
      list_id: list ? this.getId(list) : -1,
      is_selected: isOptionSelected(option),
      is_disabled: isOptionDisabled(option),
      is_link: !!link && !/^(#|javascript:|$)/.test(getAttribute(link, "href")),
      is_expanded: isExpanded,
      expander_id: isExpanded === null ? null : this.getId(findExpander(option)),
      checkbox_id: checkbox && hasArea(checkbox) ? this.getId(checkbox) : null,
      value: getAttribute(option, "data-value") || getAttribute(option, "data-id"),
    };
  }

  /**
   * Whether `text` is the number of checked options, which a multiple select may show in place of their chips.
   * @param {string} text
   */
  #isCounter(text) {
    return this.#hasMultipleList && /^\d+( \p{L}+)?$/u.test(text) && !this.#knownLabels.has(text);
  }

  /** Returns the text input that narrows the options: the widget's own, or one in its popup. */
  #findFilter() {
    const inputs = [this.frame, ...this.popups].flatMap(listTextInputs);
    const editableInputs = inputs.filter(takesTyping);
    return editableInputs.find((input) => input === getFocusedElement()) ?? editableInputs[0];
  }

  /** @param {Element[]} roots */
  #isLoading(roots) {
    const hasLoadingTimer = [...this.action.longTimers.values()].some(({ delay }) => delay <= MAX_LOADING_TIMER_DELAY);
    return hasLoadingTimer || roots.some((root) => queryAll(BUSY_INDICATORS, root).some(isUncollapsed));
  }

  /** @returns {WidgetState} */
  describeWidget() {
    this.#updatePopups();
    const { element, frame, group, popups } = this;
    const roots = this.isInline ? [frame] : popups;
    for (const changed of this.isInline ? [] : this.#listChangedElements()) {
      const isOutside = ![group, ...this.#knownPopups].some(
        (root) => isWithin(changed, root) || isWithin(root, changed),
      );
      if (isOutside && this.chosenLabels.size && changed.textContent.length < 200) this.#echoes.add(changed);
    }
    const months = roots.flatMap(listMonths);
    const days = new Set(months.flat());
    const options = roots
      .flatMap((root) => listOptions(root, { isPopup: !this.isInline }))
      .filter((option) => !days.size || !(days.has(option) || findClosest(option, "table, [role=grid]")));
    const labels = options.map(readOptionLabel);
    const isPositional = this.isInline && isRating(labels);
    const pagerRoot = this.isInline && months.length ? findCalendarRoot(frame, months) : null;
    const pagers = months.length ? (pagerRoot ? [pagerRoot] : popups).flatMap((root) => listPagers(root, months)) : [];
    const isConfirmation = (/** @type {Element} */ button) =>
      isVisible(button) && !isDisabled(button) && LEXICON.CONFIRM_CONTROL.test(getButtonCaption(button));
    const confirmButton = popups.flatMap((popup) => queryAll(BUTTONS, popup)).findLast(isConfirmation);
    const filter = this.isInline ? undefined : this.#findFilter();
    const hiddenInputs = queryAll("input[type=hidden], select", group);
    const values = this.readValues();
    this.#hasMultipleList ||= options.some(findOptionCheckbox);
    return {
      values,
      value: serializeValues(values),
      is_inline: this.isInline,
      is_expanded: this.#wasExpanded && popups.length > 0,
      has_missed_part: this.action.hasMissedPart,
      is_open: popups.length > 0 && (options.length > 0 || months.length > 0 || this.#wasExpanded),
      is_loading: this.#isLoading([frame, ...popups]),
      is_multiple: options.some(allowsSeveral) && !isPositional,
      is_search: !!findClosest(element, "search, [role=search]") || LEXICON.SEARCH_LABEL.test(getName(element)),
      has_focus_in_popup: popups.some((popup) => isWithin(getFocusedElement(), popup)),
      hidden_value: hiddenInputs.length === 1 ? (hiddenInputs[0].value ?? "") : null,
      options: options.map((option, index) =>
        this.#describeOption(option, isPositional ? String(index + 1) : labels[index]),
      ),
      chips: (this.isInline ? [] : this.#listRuns()).flatMap((run) => {
        const control = findRemoveControl(run, element);
        return control && !this.#isCounter(run.text) ? [{ id: this.getId(control), label: run.text }] : [];
      }),
      months: months.map((monthDays) => ({
        ...describeMonth(monthDays),
        day_ids: monthDays.map((day) => (isDayDisabled(day) ? null : this.getId(day))),
      })),
      pagers: pagers.map((pager) => ({ id: this.getId(pager.element), step: pager.step })),
      segments: [frame, ...popups]
        .flatMap(listSegments)
        .map((segment) => ({ id: this.getId(segment.element), part: segment.part })),
      inputs: listTextInputs(frame)
        .filter(takesTyping)
        .map((input) => ({
          id: this.getId(input),
          hint: input.placeholder ?? "",
          value: input.value ?? "",
          is_submitted: !!input.name,
        })),
      opener_id: this.getId(element),
      filter_id: filter ? this.getId(filter) : null,
      confirm_id: confirmButton ? this.getId(confirmButton) : null,
      language: findClosest(element, "[lang]")?.getAttribute("lang") ?? "",
    };
  }
}

/**
 * Options that all have the same label, or none, are known by their position.
 * @param {string[]} labels
 */
const isRating = (labels) => labels.length > 2 && new Set(labels.map((label) => label.replace(/[★☆]/, ""))).size === 1;

/**
 * The controls of an inline calendar may be outside its grid.
 * @param {Element} frame
 * @param {Element[][]} months
 */
function findCalendarRoot(frame, months) {
  const isTooLarge = (/** @type {Element} */ ancestor) => ancestor.matches("body, form, main");
  const root = findClosest(frame, (ancestor) => isTooLarge(ancestor) || listPagers(ancestor, months).length);
  return root && !isTooLarge(root) ? root : frame;
}
