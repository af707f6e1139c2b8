// The receiving side of WebSockets: which messages are replies to an action.

import { attributeEvent, createCause, currentAction, deriveCause, deriveResponseCause, getCause } from "./causality.js";
import { sendMessage } from "./channel.js";
import { addListener, Map, WeakMap } from "./intrinsics.js";
import { getPushCause } from "./messaging.js";
import { observeConstructor } from "./patch.js";
import { endWork, startWork } from "./pending_work.js";
import { logPushedMessage } from "./responses.js";

/** @import { Cause } from "./causality.js" */
/** @import { Work } from "./pending_work.js" */

/**
 * The work that each socket's next reply ends.
 * @type {WeakMap<WebSocket, Work>}
 */
const awaitedReplies = new WeakMap();
/**
 * The id of the action that last sent on each socket.
 * @type {WeakMap<WebSocket, string>}
 */
const lastSenderIds = new WeakMap();

/**
 * Returns the URL without its query, which is specific to one connection.
 * @param {WebSocket} socket
 */
export const getEndpoint = (socket) => socket.url.split("?")[0];

/**
 * Whether `data` declares itself a heartbeat, by name or in the Engine.IO protocol.
 * @param {WebSocket} socket
 * @param {string} data
 */
export const isPing = (socket, data) =>
  /^\W*(type\W+)?(ping|heartbeat)\b/i.test(data) || (/^[23]$/.test(data) && /[?&]EIO=/.test(socket.url));

/**
 * Returns a test for heartbeats and tickers: messages that arrive unrequested and differ only in their numbers.
 * @param {WebSocket} socket
 * @returns {(data: unknown) => boolean}
 */
function createPeriodicMessageTest(socket) {
  /** @type {Map<string, number>} */
  const shapeCounts = new Map();
  return (data) => {
    if (typeof data !== "string") return false;
    if (isPing(socket, data)) return true;
    const shape = data.slice(0, 200).replace(/-?[\d.]+/g, "0");
    if (shapeCounts.size > 200) shapeCounts.clear();
    if (!currentAction || lastSenderIds.get(socket) !== currentAction.id)
      shapeCounts.set(shape, (shapeCounts.get(shape) ?? 0) + 1);
    return (shapeCounts.get(shape) ?? 0) > 1;
  };
}

/**
 * @param {WebSocket} socket
 * @param {MessageEvent} event
 */
function handleReply(socket, event) {
  const work = awaitedReplies.get(socket);
  const isReply = !!currentAction && lastSenderIds.get(socket) === currentAction.id;
  const text = typeof event.data === "string" && event.data.length < 5000 ? event.data : "";
  awaitedReplies.delete(socket);
  const actionId = work?.cause.actionId ?? (isReply && text ? currentAction?.id : undefined);
  if (actionId !== undefined) sendMessage("replied", { url: getEndpoint(socket), watch: actionId, text });
  attributeEvent(event, isReply ? deriveCause(createCause("action")) : getPushCause());
  if (currentAction?.hasReachedRemote) sendMessage("socketMessage", { isReply });
  endWork(work);
}

/** @param {WebSocket} socket */
function trackSocket(socket) {
  const connecting = startWork(getCause(), "socket");
  const isPeriodic = createPeriodicMessageTest(socket);
  sendMessage("socketOpened", { url: socket.url });
  for (const type of ["open", "close"]) {
    addListener(socket, type, (event) => {
      attributeEvent(event, deriveResponseCause(connecting.cause));
      endWork(connecting);
    });
  }
  addListener(socket, "message", (/** @type {MessageEvent} */ event) => {
    logPushedMessage(getEndpoint(socket), event.data);
    if (isPeriodic(event.data)) attributeEvent(event, getPushCause());
    else handleReply(socket, event);
  });
}

/**
 * Records that an action with `cause` has sent a message on `socket`.
 * @param {WebSocket} socket
 * @param {Cause} cause
 */
export function expectReply(socket, cause) {
  if (cause.actionId !== currentAction?.id) return;
  currentAction.hasReachedRemote = true;
  lastSenderIds.set(socket, currentAction.id);
  endWork(awaitedReplies.get(socket));
  awaitedReplies.set(socket, startWork(cause, "socket"));
}

export function installSocketHooks() {
  observeConstructor("WebSocket", trackSocket);
}
