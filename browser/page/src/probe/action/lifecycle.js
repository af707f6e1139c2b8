// Starting and ending an action.

import { withCaches } from "../base/aria.js";
import { callHook, sendReport } from "../base/channel.js";
import { getFocusedElement } from "../base/dom.js";
import { flushMutations, setMutationListener } from "../base/mutations.js";
import { acceptsText, getFieldKind } from "../elements/field_values.js";
import { getPageState } from "../snapshot/page_state.js";
import { ensureBaseline } from "./baseline.js";
import { recordMutation } from "./change_log.js";
import { ActionContext, currentAction, setCurrentAction } from "./context.js";
import { blurredField, getKeyboardTarget, recordActedElement, setBlurredField } from "./history.js";
import { readActionContext } from "./page_context.js";
import { classifyPickerInput, describeKeyInput } from "./picker_tracker.js";

/** @import { ActionOptions, ProbeApi } from "../../protocol.js" */

/**
 * `isGestureActive` is set if the input is already being dispatched, as a user's is.
 * @param {ActionOptions} options
 * @param {Element | null} element
 * @param {{ isGestureActive?: boolean }} [input]
 */
export function beginAction(options, element, { isGestureActive = false } = {}) {
  const { id, kind, approves_typing: approvesTyping, allows_queued_writes: allowsQueuedWrites } = options;
  flushMutations();
  setBlurredField(null);
  const action = new ActionContext(options, element);
  setCurrentAction(action);
  setMutationListener((record, causeKind) => recordMutation(action, record, causeKind));
  if (element) recordActedElement(element, kind);
  if (kind === "press") action.pickerEvent = describeKeyInput();
  else if (element && !action.omitsLines) action.pickerEvent = classifyPickerInput(element);
  if (options.blocks_socket_writes) callHook("blockSocketWrites", id);
  if (options.is_commit && allowsQueuedWrites) callHook("holdSocketMessages", id);
  const hookKind = kind === "click" && element && acceptsText(element) ? "focus" : kind;
  callHook("startAction", { id, kind: hookKind, isGestureActive, approvesTyping, allowsQueuedWrites });
  if (!action.guardsInput || !element) ensureBaseline(action);
  return action;
}

/** @type {ProbeApi["startAction"]} */
export const startAction = (options) => {
  withCaches(() => beginAction(options, null));
  return true;
};

/** @type {ProbeApi["startPageAction"]} */
export const startPageAction = (options, refocusesField) =>
  withCaches(() => {
    if (refocusesField && blurredField?.isConnected && (getFocusedElement() ?? document.body) === document.body)
      blurredField.focus();
    const context = readActionContext(getKeyboardTarget(), options.kind, options.context_depth);
    beginAction(options, null);
    const field = getFieldKind(getFocusedElement() ?? document.documentElement);
    return { page: getPageState(), origin, field, context };
  });

/** The rest of a handler that a native dialog suspended is a new action. */
export function startDialogAction() {
  const id = `dialog${Math.random()}`;
  sendReport({ t: "watch", id });
  startAction({ id, kind: "dialog" });
}

/** @param {string} id */
export function endAction(id) {
  if (currentAction?.id !== id) return;
  setCurrentAction(null);
  setMutationListener(null);
  callHook("endAction");
}
