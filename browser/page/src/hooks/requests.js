// A request carries its cause to the code that handles the response. One that may write is announced with its cause
// before it is sent, so that the server's request interceptor can attribute it.

import {
  attributeEvent,
  attributeTask,
  BACKGROUND,
  currentAction,
  deriveResponseCause,
  getCause,
  taskCause,
} from "./causality.js";
import { sendMessage } from "./channel.js";
import { findImportCause } from "./dynamic_imports.js";
import { addListener, apply, chainPromise, resolveUrl, String, WeakMap } from "./intrinsics.js";
import { reportWorkerReached } from "./messaging.js";
import { observeConstructor, observeMethod, wrapMethod } from "./patch.js";
import { endWork, startWork } from "./pending_work.js";
import { logResponse, logResponseBody } from "./responses.js";

/** @import { WorkType } from "../messages.js" */
/** @import { Cause } from "./causality.js" */
/** @import { Work } from "./pending_work.js" */
/** @import { ResponseRecord } from "./responses.js" */

const READ_METHOD = /^(GET|HEAD|OPTIONS)$/i;
/** @type {WeakMap<Response, Cause | null>} */
const responseCauses = new WeakMap();
/** @type {WeakMap<Response, ResponseRecord>} */
const responseRecords = new WeakMap();
/** @type {WeakMap<XMLHttpRequest, { method: string, url: string, work?: Work }>} */
const xhrStates = new WeakMap();
export let hasUsedRandom = false;

/**
 * @param {string} method
 * @param {Work} work
 */
function announceRequest(method, work) {
  const isRead = READ_METHOD.test(method);
  if (isRead && work.cause.kind !== "action") return;
  const url = resolveUrl(work.url)?.href.split("#")[0];
  if (url === undefined) return;
  const { actionId, depth, loopCause, isImported } = work.cause;
  if (isRead) {
    if (depth <= 12) sendMessage("readRequest", { watch: actionId, url });
    return;
  }
  const mayBePoll = loopCause && loopCause.depth <= 3; // the loop has not run long enough to rule that out
  const kind = mayBePoll ? "background" : work.cause.kind;
  sendMessage("request", {
    method: method.toUpperCase(),
    url,
    kind,
    watch: actionId,
    depth,
    imported: isImported,
    usedRandom: hasUsedRandom,
    id: work.id,
  });
  if (navigator.serviceWorker?.controller) reportWorkerReached();
  work.isAnnounced = true;
}

/**
 * A request from no known callback, after the action has ended, may follow an `import()`.
 * @param {string} url
 */
function startRequest(url) {
  const isUnattributed = !currentAction && !taskCause && getCause() === BACKGROUND;
  return startWork((isUnattributed && findImportCause()) || getCause(), "request", 0, url);
}

/**
 * @param {Work} work
 * @param {{ isAborted: boolean }} options
 */
function reportAbandonedRequest(work, { isAborted }) {
  if (work.isAnnounced) sendMessage("abandoned", { id: work.id, isAborted });
  if (work.url && !isAborted) logResponse(work, 0);
}

/**
 * @param {Work} work
 * @param {string} url
 * @param {number} status
 */
function reportFailedRead(work, url, status) {
  const isOfCurrentAction = work.cause.kind === "action" && work.cause.actionId === currentAction?.id;
  if (isOfCurrentAction && status >= 400 && !work.isAnnounced) sendMessage("readFailed", { url, status });
}

/**
 * Returns a promise that settles as `promise` does, and whose callbacks run with the cause of `work`.
 * `response` is given if `promise` is for its body.
 * @template T
 * @param {Promise<T>} promise
 * @param {Work} work
 * @param {Response} [response]
 */
export function propagateCause(promise, work, response) {
  const resumeWork = () => {
    attributeTask(deriveResponseCause(work.cause));
    endWork(work);
  };
  const onValue = (/** @type {T} */ value) => {
    resumeWork();
    if (value instanceof Response) {
      responseCauses.set(value, taskCause);
      reportFailedRead(work, value.url, value.status);
      const size = value.headers.get("content-length");
      responseRecords.set(value, logResponse(work, value.status, size === null ? undefined : +size));
    } else {
      const record = response && responseRecords.get(response);
      if (record) logResponseBody(record, value);
    }
    return value;
  };
  const onError = (/** @type {Error} */ error) => {
    resumeWork();
    reportAbandonedRequest(work, { isAborted: !!response || error?.name === "AbortError" });
    throw error;
  };
  return chainPromise(promise, onValue, onError);
}

/**
 * @param {object | undefined} owner
 * @param {string[]} names
 * @param {WorkType} type
 */
function patchAsyncMethods(owner, names, type) {
  for (const name of names) {
    wrapMethod(owner, name, (original, receiver, args) =>
      propagateCause(apply(original, receiver, args), startWork(getCause(), type)),
    );
  }
}

function patchFetch() {
  wrapMethod(window, "fetch", (original, receiver, args) => {
    const [input, options] = args;
    const request = input instanceof Request ? input : null;
    const work = startRequest(request ? request.url : String(input));
    announceRequest(String(options?.method ?? request?.method ?? "GET"), work);
    return propagateCause(apply(original, receiver, args), work);
  });
  for (const name of ["json", "text", "blob", "arrayBuffer", "formData", "bytes"]) {
    wrapMethod(Response.prototype, name, (original, response, args) => {
      const body = apply(original, response, args);
      return propagateCause(
        body,
        startWork(responseCauses.get(response) ?? getCause(), "request", 0, response.url),
        response,
      );
    });
  }
}

/**
 * @param {XMLHttpRequest} request
 * @param {Event} event
 */
function handleXhrEvent(request, event) {
  const work = xhrStates.get(request)?.work;
  if (!work) return;
  attributeEvent(event, deriveResponseCause(work.cause));
  if (/abort|timeout|error/.test(event.type)) reportAbandonedRequest(work, { isAborted: event.type === "abort" });
  if (event.type === "load") {
    reportFailedRead(work, request.responseURL, request.status);
    logResponse(work, request.status, undefined, request.response);
  }
  if (event.type === "loadend") endWork(work);
}

function patchXhr() {
  observeConstructor("XMLHttpRequest", (request) => {
    for (const type of ["readystatechange", "load", "error", "abort", "timeout", "loadend"]) {
      addListener(request, type, (event) => handleXhrEvent(request, event));
    }
  });
  observeMethod(XMLHttpRequest.prototype, "open", (request, [method, url]) => {
    endWork(xhrStates.get(request)?.work);
    xhrStates.set(request, { method: String(method), url: String(url) });
  });
  wrapMethod(XMLHttpRequest.prototype, "send", (original, request, args) => {
    const state = xhrStates.get(request);
    if (state && !state.work) {
      state.work = startRequest(state.url);
      announceRequest(state.method, state.work);
    }
    try {
      return apply(original, request, args);
    } finally {
      if (request.readyState !== request.OPENED) endWork(state?.work);
    }
  });
}

export function installRequestHooks() {
  const recordRandomUse = () => {
    hasUsedRandom = true;
  };
  observeMethod(Math, "random", recordRandomUse);
  observeMethod(Crypto.prototype, "getRandomValues", recordRandomUse);
  observeMethod(Crypto.prototype, "randomUUID", recordRandomUse);
  patchFetch();
  patchXhr();
  patchAsyncMethods(ReadableStreamDefaultReader.prototype, ["read"], "stream");
  patchAsyncMethods(Blob.prototype, ["text", "arrayBuffer"], "worker");
  patchAsyncMethods(window.SubtleCrypto?.prototype, ["digest", "encrypt", "decrypt", "sign"], "worker");
  wrapMethod(Navigator.prototype, "sendBeacon", (original, receiver, args) => {
    const work = startRequest(String(args[0]));
    announceRequest("POST", work);
    endWork(work);
    return apply(original, receiver, args);
  });
}
