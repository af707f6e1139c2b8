// The hooks run in the page's own world, before its scripts. They trace which code an action's input caused, and keep
// all their state in a closure, so that the page cannot detect them.

import {
  attributeChange,
  currentAction,
  installLoadHooks,
  startTracking,
  stopTracking,
  totalCallbackCount,
} from "./causality.js";
import { runCommand, sendMessage } from "./channel.js";
import { closeActionSpan, openActionSpan } from "./dynamic_imports.js";
import { handleError, handlePolicyViolation, handleRejection } from "./errors.js";
import { createInputListeners, hasHoverListener, hasKeyListener, hasOnlyDelegatedKeyListener } from "./input_events.js";
import { addListener, performance } from "./intrinsics.js";
import { attributeWindowMessage, installMessagingHooks } from "./messaging.js";
import {
  countLoadingWork,
  hasPendingHoverWork,
  listBackgroundDelays,
  listPendingWork,
  setRequestHeld,
} from "./pending_work.js";
import { installRequestHooks } from "./requests.js";
import { takeReceivedData } from "./responses.js";
import { installSchedulerHooks } from "./schedulers.js";
import { flushQueuedNodes, installCanvasHooks, installElementHooks, installSideEffectHooks } from "./side_effects.js";
import { blockSocketWrites, holdSocketMessages, installSocketSendHooks, releaseSocketMessage } from "./socket_sends.js";
import { installSocketHooks } from "./sockets.js";
import { recordInputAction, recordTypedText, withholdUnloadEvent } from "./typed_text.js";

/** @import { HookCommands } from "../messages.js" */

/** @type {[string, (event: Event) => void][]} */
const windowListeners = [
  ...createInputListeners(),
  ["message", attributeWindowMessage],
  ["input", recordTypedText],
  ["error", handleError],
  ["unhandledrejection", handleRejection],
  ["securitypolicyviolation", handlePolicyViolation],
];

const unloadEventTypes = IS_OWN_BROWSER ? ["pagehide", "visibilitychange", "unload"] : [];

function installListeners() {
  for (const type of unloadEventTypes) addListener(window, type, withholdUnloadEvent, { capture: true });
  for (const [type, listener] of windowListeners) addListener(window, type, listener, { capture: true, passive: true });
}

function endAction() {
  if (currentAction) closeActionSpan(currentAction);
  stopTracking();
}

/** @type {HookCommands} */
const commands = {
  connect: flushQueuedNodes,
  installListeners,
  startAction(action) {
    endAction();
    recordInputAction(action);
    startTracking(action);
    openActionSpan(action.id);
    installCanvasHooks();
  },
  endGesture() {
    if (currentAction) currentAction.isGestureActive = false;
  },
  endAction,
  blockSocketWrites,
  holdSocketMessages,
  releaseSocketMessage,
  setRequestHeld,
  getCauseKind: attributeChange,
  getCallbackCount: () => totalCallbackCount,
  countLoadingWork,
  listPendingWork,
  listBackgroundDelays,
  hasHoverListener,
  hasKeyListener,
  hasOnlyDelegatedKeyListener,
  hasPendingHoverWork,
  takeReceivedData,
};

addListener(performance, `${CHANNEL}down`, (event) => runCommand(commands, event));
installLoadHooks();
installSchedulerHooks();
installMessagingHooks();
installRequestHooks();
installSocketHooks();
installSocketSendHooks();
installElementHooks();
installSideEffectHooks();
installListeners();
sendMessage("ready", {});
