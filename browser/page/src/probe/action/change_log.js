// Records an action's mutations, events and side effects in its context.

import { callHook, sendReport } from "../base/channel.js";
import { getAttribute, getContainer, getEventTarget, isElement } from "../base/dom.js";
import { recordBackgroundChange } from "../base/mutations.js";
import { collapseWhitespace } from "../base/text.js";
import { notifyActivity } from "../base/timing.js";
import { currentAction } from "./context.js";
import { waitForScript } from "./work_tracker.js";

/** @import { CauseKind } from "../../messages.js" */
/** @import { ActionContext } from "./context.js" */

/**
 * @param {ActionContext} action
 * @param {Node} node
 */
function countUnattributedChange(action, node) {
  const now = performance.now();
  const { count, lastTime } = action.unattributedChanges.get(node) ?? { count: 0, lastTime: -Infinity };
  action.unattributedChanges.set(node, { count: now - lastTime > 150 ? count + 1 : count, lastTime: now });
}

/**
 * An editor's own caret blinks for as long as it has the focus.
 * @param {MutationRecord} record
 */
function isCaretBlink({ target, attributeName, oldValue }) {
  if (attributeName !== "style" || !isElement(target) || !/cursor|caret/i.test(getAttribute(target, "class")))
    return false;
  const stripVisibility = (/** @type {string | null} */ style) => (style ?? "").replace(/visibility:[^;]*;?|\s/g, "");
  return stripVisibility(oldValue) === stripVisibility(getAttribute(target, "style")) && !target.textContent.trim();
}

/**
 * Stores `change` unless `key` has one. A change counts as the action's if any mutation of it does.
 * @template Key
 * @template {{ kind: CauseKind }} Value
 * @param {Map<Key, Value>} changes
 * @param {Key} key
 * @param {Value} change
 */
function keepFirstChange(changes, key, change) {
  const firstChange = changes.get(key);
  if (!firstChange) changes.set(key, change);
  else if (change.kind === "action") firstChange.kind = "action";
}

/**
 * @param {ActionContext} action
 * @param {MutationRecord} record
 * @param {CauseKind} kind
 */
export function recordMutation(action, record, kind) {
  const { target, type, oldValue } = record;
  if (kind === "soft") {
    action.hoverChangedNodes.add(getContainer(target));
    for (const node of record.addedNodes) action.hoverAddedNodes.add(node);
    return;
  }
  if (!action.baseline) return;
  if (kind === "doubt") countUnattributedChange(action, getContainer(target));
  if (!isCaretBlink(record)) {
    action.lastChangeTime = performance.now();
    if (action.hasTimerFired && kind === "action") action.isDelayed = true;
  }
  if (action.completionTexts.length && !action.awaitedWriteIds) {
    for (const node of type === "characterData" ? [target] : record.addedNodes)
      action.completionCandidates.add(getContainer(node));
  }
  if (type === "characterData") keepFirstChange(action.textChanges, /** @type {Text} */ (target), { oldValue, kind });
  if (record.attributeName && isElement(target)) {
    const changes = action.attributeChanges.get(target) ?? new Map();
    action.attributeChanges.set(target, changes);
    keepFirstChange(changes, record.attributeName, { oldValue, kind });
  }
  for (const node of record.removedNodes) {
    if (!action.addedNodes.delete(node))
      keepFirstChange(action.removedNodes, node, { parent: target, previousSibling: record.previousSibling, kind });
  }
  for (const node of record.addedNodes) {
    keepFirstChange(action.addedNodes, node, { kind });
    if (kind === "action" && isElement(node) && node.localName === "script") waitForScript(action, node);
  }
}

/**
 * Records an effect that does not change the DOM.
 * @param {ActionContext} action
 * @param {string} effect
 * @param {Node | null} node
 * @param {CauseKind | undefined} kind
 */
export function recordSideEffect(action, effect, node, kind) {
  if (effect === "scrollCall") {
    action.hasScrollCall ||= kind === "action";
    return;
  }
  if (kind === "background" && node) recordBackgroundChange(node);
  if (effect === "value" || (kind !== "action" && kind !== "doubt")) return;
  action.sideEffects.set(node ?? effect, { effect, kind });
  notifyActivity();
}

export const EFFECT_EVENTS = ["invalid", "scroll", "submit", "beforetoggle", "copy", "cut"];

/**
 * The listener for `EFFECT_EVENTS`.
 * @param {Event} event
 */
export function recordEffectEvent(event) {
  const action = currentAction;
  if (!action?.baseline || !event.isTrusted) return;
  const target = getEventTarget(event);
  if (event.type === "invalid") action.invalidFields.push(target);
  else if (event.type === "scroll")
    recordSideEffect(action, "scroll", target, action.kind === "scroll" ? "action" : "doubt");
  else if (event.type === "submit")
    sendReport({ t: "submit", name: collapseWhitespace(/** @type {SubmitEvent} */ (event).submitter?.name ?? "") });
  else
    recordSideEffect(action, event.type === "beforetoggle" ? "popover" : "clipboard", target, callHook("getCauseKind"));
}
