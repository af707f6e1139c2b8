// The server's `Change`: the report of an action's net change.

import { findClosest, getAttribute, getFocusedElement, getParent, isVisible, isWithin, queryAll } from "../base/dom.js";
import { valueReaders } from "../base/element_sets.js";
import { invalidatePageVersion } from "../base/page_version.js";
import { compact } from "../base/text.js";
import { acceptsText, findCharacterInputs } from "../elements/field_values.js";
import { getName } from "../elements/names.js";
import { getSemanticRole, isReadOnly, listOpenDialogs } from "../elements/roles.js";
import { isSelected } from "../elements/selection.js";
import { CONTROL_ROLES, CONTROLS, NOTICES, ROWS } from "../elements/selectors.js";
import { buildLines } from "../snapshot/lines.js";
import { findMessages, findUnmarkedMessages } from "../snapshot/messages.js";
import { getPageState } from "../snapshot/page_state.js";
import { isWidgetInternal, walkTree } from "../snapshot/tree_walker.js";
import { readShownValue } from "../widgets/values.js";
import { ensureBaseline } from "./baseline.js";
import { computeDiff, listSubtrees } from "./dom_diff.js";
import { reportPickerEvent } from "./picker_tracker.js";

/** @import { ChangeData } from "../../protocol.js" */
/** @import { Item } from "../snapshot/tree_walker.js" */
/** @import { ActionContext } from "./context.js" */
/** @import { PageChange } from "./dom_diff.js" */

/** @param {PageChange[]} changes */
function buildChangeLines(changes) {
  const findEnclosingControl = (/** @type {Element} */ element) =>
    findClosest(
      element,
      (ancestor) => CONTROL_ROLES.has(getSemanticRole(ancestor)) && ancestor.textContent.length < 200,
    );
  const subtrees = new Set(listSubtrees(changes).map((element) => findEnclosingControl(element) ?? element));
  const isInSubtree = (/** @type {Element | null} */ element) =>
    !!findClosest(element, (ancestor) => subtrees.has(ancestor));
  /** @returns {Generator<Item>} */
  function* iterateItems() {
    for (const element of compact(changes.map((change) => change.element))) {
      const role = getSemanticRole(element);
      if (role && !isInSubtree(element) && !isWidgetInternal(element)) yield { element, role, parent: null };
    }
    for (const root of subtrees) if (!isInSubtree(getParent(root))) yield* walkTree(root);
  }
  return buildLines(iterateItems(), { maxCharacters: 3000 });
}

/**
 * Whether the state that a click on `element` asks for already existed, so that no change was needed.
 * @param {ActionContext} action
 * @param {Element} element
 */
function isAlreadySatisfied(action, element) {
  if (action.kind !== "click") return false;
  return (
    (action.wasSelected && isSelected(element)) ||
    (acceptsText(element) && !isReadOnly(element) && isWithin(getFocusedElement(), element))
  );
}

/**
 * A link with no destination may open its list on pointer down, and cover itself with a backdrop.
 * @param {Element | null} element
 * @param {Element[]} subtrees
 */
function hasOpenedList(element, subtrees) {
  const POPUP_LISTS = "[role=listbox], [role=menu]";
  const hasList = (/** @type {Element} */ root) =>
    [root, ...queryAll(POPUP_LISTS, root)].some((part) => part.matches(POPUP_LISTS) && isVisible(part));
  return !!element && /^(javascript:|#$)/.test(getAttribute(element, "href")) && subtrees.some(hasList);
}

/**
 * Whether `root` shows controls or rows. The button of a notification, such as Undo, does not count.
 * @param {Element} root
 */
const showsControls = (root) =>
  [root, ...queryAll(`${CONTROLS}, ${ROWS}`, root).slice(0, 30)].some(
    (element) => element.matches(`${CONTROLS}, ${ROWS}`) && isVisible(element) && !findClosest(element, NOTICES),
  );

/** @param {PageChange} change */
const getMessageScope = ({ element, restyledElement }) =>
  element ?? (restyledElement && restyledElement.textContent.length < 300 ? restyledElement : null);

/**
 * A cell's reader finds it again after the grid has replaced it.
 * @param {ActionContext} context
 */
function readActionValue({ element, outer }) {
  if (outer && valueReaders.has(outer.element)) return readShownValue(outer.element);
  return element?.isConnected ? readShownValue(element) : null;
}

/**
 * @param {ActionContext} action
 * @returns {ChangeData}
 */
export function buildChangeReport(action) {
  invalidatePageVersion();
  const { changes, lastingChanges, isAttributed, isOnlyBusy } = computeDiff(action);
  const element = action.element?.isConnected ? action.element : null;
  const subtrees = listSubtrees(changes);
  const scopes = compact(changes.map(getMessageScope)).slice(0, 40);
  const { lines, nextIndex } = action.omitsLines ? { lines: [], nextIndex: null } : buildChangeLines(changes);
  const openedDialog = listOpenDialogs().find((dialog) => subtrees.some((root) => isWithin(dialog, root)));
  const invalidFields = action.invalidFields.filter((field) => field.validationMessage).slice(0, 5);
  const fieldValues = [...ensureBaseline(action).fieldValues.values()];
  return {
    effects: compact(lastingChanges.map(({ effect }) => effect)),
    is_attributed: isAttributed,
    is_only_busy: isOnlyBusy,
    lines,
    has_more_lines: nextIndex !== null,
    new_text_length: scopes.reduce((length, scope) => length + scope.textContent.trim().length, 0),
    removed_texts: compact(changes.map(({ removedText }) => removedText)).slice(0, 3),
    messages: [
      ...findMessages(scopes, action.kind === "fill" ? action.element : null),
      ...findUnmarkedMessages(listSubtrees(lastingChanges).slice(0, 40), action.element, fieldValues),
    ],
    validation_errors: invalidFields.map((field) => `${getName(field)}: ${field.validationMessage}`),
    opened_dialog: openedDialog ? getName(openedDialog, "dialog") : null,
    long_timer_delays: [...action.longTimers.values()].map(({ delay }) => delay).slice(0, 8),
    is_delayed: action.isDelayed,
    has_pending_request: [...action.waits.values()].some(({ type, kind }) => type === "request" && kind === "action"),
    value: readActionValue(action),
    picker_event: action.omitsLines && action.kind === "click" ? null : reportPickerEvent(action, subtrees),
    joined_characters: (element ? findCharacterInputs(element) : []).map((input) => input.value).join(""),
    has_slipped: action.hasSlipped && !hasOpenedList(action.element, subtrees),
    failed_reads: action.failedReads.slice(0, 3),
    adds_controls: subtrees.some(showsControls),
    is_already_satisfied: !!element && isAlreadySatisfied(action, element),
    page: getPageState(),
  };
}
