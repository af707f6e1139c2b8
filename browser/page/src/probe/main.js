// The probe runs in an isolated world, which the page's scripts cannot see. It collects facts, and the server judges
// them. browser/probe.py documents each call.

import {
  aimAtElement,
  aimThroughFrame,
  findScroller,
  recordPointerMove,
  waitForBlur,
  waitForHover,
} from "./action/actionability.js";
import { EFFECT_EVENTS, recordEffectEvent, recordSideEffect } from "./action/change_log.js";
import { currentAction, requireAction } from "./action/context.js";
import {
  chooseTypingMode,
  focusCharacterBox,
  focusField,
  forceValue,
  hasFocus,
  markFocusedFieldSecret,
  pasteText,
  preselectOption,
  presetValue,
  scrollToOption,
  unmuteInput,
  waitForValueChange,
} from "./action/fields.js";
import { enterInnerField, isInnerFieldOpen } from "./action/inner_fields.js";
import { GUARDED_EVENTS, guardInput } from "./action/input_guard.js";
import { endAction, startAction, startDialogAction, startPageAction } from "./action/lifecycle.js";
import { readContext, takeReceivedData } from "./action/page_context.js";
import { collectChanges, settleAction } from "./action/settle.js";
import {
  aimAtPart,
  aimOutsideWidget,
  blurWidget,
  focusPart,
  inspectWidget,
  isSameWidget,
  scrollOptions,
  startWidget,
} from "./action/widget_gestures.js";
import { recordSocketMessage, recordWorkEnd, recordWorkStart } from "./action/work_tracker.js";
import { installLabelCache } from "./base/aria.js";
import { attachNode, callHook, dispatchHookMessage, runCalls, sendReport } from "./base/channel.js";
import { registerShadowRoot } from "./base/dom.js";
import { clickListenerElements, keyListenerElements, wheelListenerElements } from "./base/element_sets.js";
import { getViewport } from "./base/geometry.js";
import { hasSessionStorage, readLocalStorage } from "./base/web_storage.js";
import { findBySelectors } from "./elements/devtools_selectors.js";
import { convertFramePoint, registerFrameOwner } from "./elements/frames.js";
import { renewMark } from "./elements/marked_record.js";
import { recordRowEdit } from "./elements/rows.js";
import { describeElements } from "./elements/target.js";
import { describeList, describeListNextControl } from "./extraction/list_locators.js";
import { markRecord, readList } from "./extraction/list_reader.js";
import { inspectRows } from "./extraction/row_search.js";
import { takeSnapshot } from "./snapshot/lines.js";
import { listBackgroundDelays, pollLoading, waitForLoad, waitForText, waitForWorkEnd } from "./snapshot/loading.js";
import { readPage, readText } from "./snapshot/page_state.js";
import { computeFontChecksum, findMasks, prepareScreenshot, readSurroundings } from "./snapshot/screenshot_masks.js";
import { listCandidates, searchElements } from "./snapshot/search.js";
import { scrollToMatch } from "./snapshot/virtual_scrolling.js";
import { reportInput, showBanner } from "./user/control_banner.js";
import { getChosenFile, RECORDED_EVENTS, recordUserInput, setRecording } from "./user/input_recorder.js";
import { classifySignInInput } from "./user/sign_in.js";
import { readValues } from "./widgets/values.js";

/** @import { NodeEventName } from "../messages.js" */
/** @import { ProbeApi } from "../protocol.js" */
/** @import { MessageHandlers } from "./base/channel.js" */

/** @type {ProbeApi} */
const api = {
  readPage,
  readText,
  takeSnapshot,
  describeElements,
  readValues,
  searchElements,
  scrollToMatch,
  listCandidates,
  findBySelectors,
  readContext,
  takeReceivedData,
  readLocalStorage,
  hasSessionStorage,
  describeList,
  describeNextControl: describeListNextControl,
  readList,
  markRecord,
  renewMark,
  inspectRows,
  waitForLoad,
  pollLoading,
  waitForText,
  waitForWorkEnd,
  listBackgroundDelays,
  getViewport,
  convertFramePoint,
  prepareScreenshot,
  findMasks,
  readSurroundings,
  computeFontChecksum,
  aimAtElement,
  aimThroughFrame,
  startAction,
  startPageAction,
  waitForHover,
  waitForBlur,
  findScroller,
  settleAction,
  collectChanges,
  endAction,
  chooseTypingMode,
  releaseMessage: (id, decision) => callHook("releaseSocketMessage", { id, decision }),
  setRequestHeld(id, isHeld) {
    callHook("setRequestHeld", { id, isHeld });
    if (isHeld && currentAction) recordWorkEnd(currentAction, id);
  },
  hasFocus,
  focusField,
  markFocusedFieldSecret,
  pasteText,
  preselectOption,
  scrollToOption,
  presetValue,
  unmuteInput,
  forceValue,
  waitForValueChange,
  focusCharacterBox,
  isSameWidget,
  startWidget,
  inspectWidget,
  aimAtPart,
  aimOutsideWidget,
  focusPart,
  blurWidget,
  scrollOptions,
  enterInnerField,
  isInnerFieldOpen,
  showBanner,
  setRecording,
};

/** @type {MessageHandlers} */
const hookMessageHandlers = {
  ready: () => callHook("connect"),
  abandoned: sendReport,
  formBlocked: sendReport,
  messageHeld: sendReport,
  readRequest: sendReport,
  readResponse: sendReport,
  replied: sendReport,
  scriptError: sendReport,
  socketOpened: sendReport,
  sent: (message) => sendReport({ ...message, oneWay: !!currentAction?.isOneWay }),
  request(message) {
    sendReport(message);
    currentAction?.awaitedWriteIds?.add(message.id);
  },
  workerReached() {
    if (currentAction) currentAction.hasReachedWorker = true;
    sendReport({ t: "worker", watch: currentAction?.id });
  },
  dialogClosed: startDialogAction,
  workStarted: (work) => currentAction && recordWorkStart(currentAction, work),
  workEnded: ({ id }) => currentAction && recordWorkEnd(currentAction, id),
  socketMessage: (message) => currentAction && recordSocketMessage(currentAction, message),
  readFailed: ({ url, status }) => currentAction?.failedReads.push([url, status]),
  sideEffect: ({ effect }, node) =>
    currentAction && recordSideEffect(currentAction, effect, node, callHook("getCauseKind")),
};

/**
 * @param {NodeEventName} eventName
 * @param {(node: Node) => void} onNode
 */
function listenForNodes(eventName, onNode) {
  performance.addEventListener(CHANNEL + eventName, (event) =>
    onNode(/** @type {Node} */ (/** @type {FocusEvent} */ (event).relatedTarget)),
  );
}

function installWindowListeners() {
  const passive = { capture: true, passive: true };
  for (const type of GUARDED_EVENTS) addEventListener(type, guardInput, true);
  for (const type of EFFECT_EVENTS) addEventListener(type, recordEffectEvent, passive);
  for (const type of HAS_WINDOW ? ["pointerdown", "keydown"] : []) addEventListener(type, reportInput, true);
  addEventListener("pointermove", recordPointerMove, passive);
  addEventListener("input", recordRowEdit, passive);
  for (const type of RECORDED_EVENTS) addEventListener(type, recordUserInput, passive);
}

// The server evaluates these. All but the first take or return objects, which JSON cannot hold.
Object.assign(globalThis, {
  surefoot: (/** @type {Parameters<typeof runCalls>[1]} */ calls) => runCalls(api, calls),
  surefootRegisterFrameOwner: registerFrameOwner,
  surefootGetActionElement: () => requireAction().element,
  surefootGetChosenFile: getChosenFile,
});

installLabelCache();
listenForNodes("node", attachNode);
listenForNodes("clickListener", (node) => clickListenerElements.add(node));
listenForNodes("keyListener", (node) => keyListenerElements.add(node));
listenForNodes("wheelListener", (node) => wheelListenerElements.add(node));
listenForNodes("shadowRoot", (node) => registerShadowRoot(/** @type {ShadowRoot} */ (node)));
performance.addEventListener(`${CHANNEL}up`, (event) =>
  dispatchHookMessage(hookMessageHandlers, /** @type {CustomEvent<string>} */ (event).detail),
);
navigation.addEventListener(
  "navigate",
  (event) => currentAction && event.downloadRequest !== null && sendReport({ t: "download" }),
);
for (const type of ["click", "input"]) addEventListener(type, classifySignInInput, true);
installWindowListeners();

// Either script may start first. If the hooks start later, their `ready` message repeats this call.
callHook("connect");

// document.open() removes every listener from the window.
new MutationObserver(() => {
  installWindowListeners();
  callHook("installListeners");
}).observe(document, { childList: true });
