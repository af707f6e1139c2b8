// The sending side of WebSockets. Their messages do not pass the server's request interceptor, so the write guard's
// decisions are applied here.

import { getCause } from "./causality.js";
import { sendMessage } from "./channel.js";
import { apply, Map, WeakMap } from "./intrinsics.js";
import { wrapMethod } from "./patch.js";
import { endWork, startWork } from "./pending_work.js";
import { hasUsedRandom } from "./requests.js";
import { expectReply, getEndpoint, isPing } from "./sockets.js";
import { findCarriedFields, hasUnapprovedText, lastInputAction, markTextsSent } from "./typed_text.js";

/** @import { Cause } from "./causality.js" */
/** @import { PageValue } from "./patch.js" */

/**
 * @typedef {object} OutgoingMessage
 * @property {WebSocket} socket
 * @property {string} text Empty for a binary message.
 * @property {string} previousText
 * @property {Cause} cause
 * @property {Element[]} fields The fields whose typed text it carries.
 * @property {() => void} send
 */

/** @typedef {{ run: (decision: string) => void, decision: string | null }} QueuedCall */

const MAX_REPORTED_LENGTH = 20_000;
/** A message from a longer chain of tasks is a heartbeat. */
const MAX_GUARDED_DEPTH = 7;
/**
 * The ids of the actions whose messages are dropped.
 * @type {Set<string>}
 */
const blockedActionIds = new Set();
/**
 * The ids of the commits whose text messages are held until the server has compared them with the recording.
 * @type {Set<string>}
 */
const holdingActionIds = new Set();
/**
 * Each socket's latest text message, from which a sequence number is recognized.
 * @type {WeakMap<WebSocket, string>}
 */
const previousTexts = new WeakMap();
/**
 * Later calls on a socket queue behind a held message, which has no decision yet, so that their order is kept.
 * @type {WeakMap<WebSocket, QueuedCall[]>}
 */
const callQueues = new WeakMap();
/** @type {Map<number, { socket: WebSocket, call: QueuedCall }>} */
const heldCalls = new Map();

/** @param {string} actionId */
export function blockSocketWrites(actionId) {
  blockedActionIds.add(actionId);
}

/** @param {string} actionId */
export function holdSocketMessages(actionId) {
  holdingActionIds.add(actionId);
}

/** @param {{ id: number, decision: string }} options */
export function releaseSocketMessage({ id, decision }) {
  const held = heldCalls.get(id);
  if (!held) return;
  heldCalls.delete(id);
  held.call.decision = decision;
  flushCalls(held.socket);
}

/**
 * @param {WebSocket} socket
 * @param {QueuedCall} call
 */
function enqueueCall(socket, call) {
  callQueues.set(socket, [...(callQueues.get(socket) ?? []), call]);
  flushCalls(socket);
}

/** @param {WebSocket} socket */
function flushCalls(socket) {
  const queue = callQueues.get(socket) ?? [];
  while (queue[0]?.decision) {
    const { run, decision } = queue[0];
    queue.shift();
    run(decision);
  }
}

/** @param {WebSocket} socket */
const isOpen = (socket) => socket.readyState === 1;

/**
 * Sends a message that a loop of the page built from typed text, as a write of the latest action, or drops it.
 * @param {OutgoingMessage} message
 */
function sendLoopMessage({ socket, text, fields, send }) {
  if (!lastInputAction || (!lastInputAction.allowsQueuedWrites && hasUnapprovedText(fields))) return;
  send();
  markTextsSent(fields);
  sendMessage("sent", {
    url: getEndpoint(socket),
    watch: lastInputAction.id,
    dropped: false,
    open: isOpen(socket),
    text,
    isDeferred: true,
  });
}

/**
 * Sends or drops a message that an action caused, and reports it.
 * @param {OutgoingMessage} message
 * @param {{ isDropped: boolean }} options
 */
function sendActionMessage({ socket, text, previousText, cause, fields, send }, { isDropped }) {
  if (!isDropped) {
    send();
    markTextsSent(fields);
  }
  const isDeferred = cause.depth <= 1 && !isPing(socket, text); // as behind an undo timer
  sendMessage("sent", {
    url: getEndpoint(socket),
    watch: cause.actionId,
    dropped: isDropped,
    open: isOpen(socket),
    text,
    isDeferred,
    previousText,
    usedRandom: hasUsedRandom,
  });
  if (!isDropped) expectReply(socket, cause);
}

/** @param {OutgoingMessage} message */
function holdMessage(message) {
  const { socket, text, previousText, cause } = message;
  const work = startWork(cause, "worker");
  /** @type {QueuedCall} */
  const call = {
    decision: null,
    run(decision) {
      if (decision !== "duplicate") sendActionMessage(message, { isDropped: decision === "drop" });
      endWork(work);
    },
  };
  heldCalls.set(work.id, { socket, call });
  enqueueCall(socket, call);
  sendMessage("messageHeld", {
    url: getEndpoint(socket),
    text,
    previousText,
    id: work.id,
    watch: cause.actionId,
    isDirect: cause.depth <= 1,
    usedRandom: hasUsedRandom,
  });
}

/**
 * @param {Function} original
 * @param {WebSocket} socket
 * @param {PageValue[]} args
 */
function interceptSend(original, socket, args) {
  const cause = getCause();
  const text = typeof args[0] === "string" ? args[0].slice(0, MAX_REPORTED_LENGTH) : "";
  const previousText = previousTexts.get(socket) ?? "";
  if (text) previousTexts.set(socket, text);
  const message = {
    socket,
    text,
    previousText,
    cause,
    fields: findCarriedFields(args[0]),
    send: () => apply(original, socket, args),
  };
  const isGuarded = cause.kind === "action" && cause.depth <= MAX_GUARDED_DEPTH;
  if (isGuarded && holdingActionIds.has(cause.actionId) && text && isOpen(socket) && !isPing(socket, text)) {
    holdMessage(message);
    return;
  }
  const isDropped = isGuarded && blockedActionIds.has(cause.actionId);
  const run = () => {
    if (cause.kind === "action") sendActionMessage(message, { isDropped });
    else if (message.fields.length) sendLoopMessage(message);
    else message.send();
  };
  enqueueCall(socket, { run, decision: "send" });
}

export function installSocketSendHooks() {
  wrapMethod(WebSocket.prototype, "send", interceptSend);
  wrapMethod(WebSocket.prototype, "close", (original, socket, args) =>
    enqueueCall(socket, { run: () => apply(original, socket, args), decision: "send" }),
  );
}
