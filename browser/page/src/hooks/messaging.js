// Message channels and workers carry the cause of the code that posted to them.

import { attributeEvent, BACKGROUND, createCause, currentAction, getCause } from "./causality.js";
import { sendMessage } from "./channel.js";
import { addListener, enqueueMicrotask, WeakMap } from "./intrinsics.js";
import { observeConstructor, observeMethod } from "./patch.js";
import { endWork, startWork } from "./pending_work.js";
import { logPushedMessage } from "./responses.js";
import { getActionProgress, getCallbackCause } from "./schedulers.js";

/** @import { WorkType } from "../messages.js" */
/** @import { Work } from "./pending_work.js" */

const MAX_QUEUE_LENGTH = 500;

/** Returns a queue that pairs each received message with the work that posted it. */
function createMessageQueue() {
  /** @type {{ work: Work, progress: string | null }[]} */
  const entries = [];
  return {
    /** @param {WorkType} type */
    recordPost(type) {
      entries.push({ work: startWork(getCause(), type), progress: getActionProgress() });
      if (entries.length > MAX_QUEUE_LENGTH) endWork(entries.shift()?.work);
    },
    takeCause() {
      const entry = entries.shift();
      if (entry) enqueueMicrotask(() => endWork(entry.work));
      return entry && getCallbackCause(entry.work, entry.progress);
    },
  };
}

/**
 * By the port or worker that is posted to.
 * @type {WeakMap<EventTarget, ReturnType<typeof createMessageQueue>>}
 */
const messageQueues = new WeakMap();

/** Returns the cause of a message that nothing requested. */
export const getPushCause = () => (currentAction?.hasReachedRemote ? createCause("doubt") : BACKGROUND);

/** @param {Event} event */
export const attributeWindowMessage = (event) => attributeEvent(event, createCause("doubt"));

/** A worker's requests cannot be traced, so they are attributed to the action that reached the worker. */
export function reportWorkerReached() {
  if (!currentAction) return;
  const { actionId, kind } = getCause();
  if (actionId !== currentAction.id || kind === "soft" || currentAction.hasReachedRemote) return;
  currentAction.hasReachedRemote = true;
  sendMessage("workerReached", {});
}

/**
 * @param {EventTarget} sender
 * @param {EventTarget} receiver
 */
function trackMessages(sender, receiver) {
  const queue = createMessageQueue();
  messageQueues.set(sender, queue);
  addListener(receiver, "message", (event) => attributeEvent(event, queue.takeCause() ?? getPushCause()));
}

export function installMessagingHooks() {
  observeConstructor("MessageChannel", ({ port1, port2 }) => {
    trackMessages(port1, port2);
    trackMessages(port2, port1);
  });
  observeMethod(MessagePort.prototype, "postMessage", (port) => {
    const queue = messageQueues.get(port);
    if (queue) queue.recordPost("message");
    else reportWorkerReached();
  });
  observeConstructor("Worker", (worker) => {
    trackMessages(worker, worker);
    reportWorkerReached();
  });
  observeMethod(Worker.prototype, "postMessage", (worker) => {
    reportWorkerReached();
    if (getCause().kind !== "background") messageQueues.get(worker)?.recordPost("worker");
  });
  observeMethod(window.ServiceWorker?.prototype, "postMessage", reportWorkerReached);
  observeMethod(window.SyncManager?.prototype, "register", reportWorkerReached);
  observeMethod(BroadcastChannel.prototype, "postMessage", reportWorkerReached);
  observeConstructor("EventSource", (source) =>
    addListener(source, "message", (/** @type {MessageEvent} */ event) => {
      logPushedMessage(source.url, event.data);
      attributeEvent(event, getPushCause());
    }),
  );
}
