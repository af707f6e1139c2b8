// The data that the page has received: response bodies and pushed messages. The server reads it to establish where
// a displayed or submitted value came from, and whether a page's data has arrived.

import { sendMessage } from "./channel.js";
import { resolveUrl, stringify } from "./intrinsics.js";

/** @import { Work } from "./pending_work.js" */

/** @typedef {{ __proto__?: null, kind: "http" | "push", url: string, status: number, body?: unknown }} DataRecord */
/** @typedef {DataRecord & { size?: number, work: Work }} ResponseRecord */

const MAX_BODY_LENGTH = 200_000;
const MAX_REPORTED_BODY_LENGTH = 5000;
const MAX_UNREAD_COUNT = 80;
const PINNED_COUNT = 20; // a busy socket must not evict the data that the page started with
/** @type {DataRecord[]} */
const unreadData = [];

/**
 * Adds `record` to the log, or keeps it there after its body has arrived.
 * @param {DataRecord} record
 */
function logData(record) {
  if (!unreadData.includes(record)) unreadData[unreadData.length] = record;
  if (unreadData.length <= MAX_UNREAD_COUNT) return;
  const oldestMessageIndex = unreadData.findIndex(({ kind }, index) => kind === "push" && index >= PINNED_COUNT);
  unreadData.splice(Math.max(oldestMessageIndex, PINNED_COUNT), 1);
}

/** @param {unknown} body */
function serializeBody(body) {
  if (typeof body === "string") return body.slice(0, MAX_BODY_LENGTH);
  try {
    const text = body === undefined || body instanceof Blob || body instanceof ArrayBuffer ? null : stringify(body);
    return text?.slice(0, MAX_BODY_LENGTH) ?? null;
  } catch {
    return null; // the page has made the parsed object circular
  }
}

/**
 * @param {Work} work
 * @param {number} status
 * @param {number} [size]
 * @param {unknown} [body]
 */
export function logResponse(work, status, size, body) {
  /** @type {ResponseRecord} */
  const record = { __proto__: null, kind: "http", url: resolveUrl(work.url)?.href ?? "", status, size, work };
  logResponseBody(record, body);
  return record;
}

/**
 * Logs `body`. The response to a GET that an action sent is also reported, because that may have been a write.
 * @param {ResponseRecord} record
 * @param {unknown} body
 */
export function logResponseBody(record, body) {
  record.body = body;
  logData(record);
  const { cause, isAnnounced } = record.work;
  if (cause.kind !== "action" || isAnnounced) return;
  const { url, status, size } = record;
  const text = (size ?? 0) > MAX_REPORTED_BODY_LENGTH ? null : serializeBody(body);
  const isShort = text !== null && text.length <= MAX_REPORTED_BODY_LENGTH;
  sendMessage("readResponse", {
    watch: cause.actionId,
    url,
    status,
    size: size ?? text?.length,
    body: isShort ? text : null,
  });
}

/**
 * @param {string} url
 * @param {unknown} body
 */
export const logPushedMessage = (url, body) => logData({ __proto__: null, kind: "push", url, status: 200, body });

/** Empties the log, and returns its records as JSON lines. */
export function takeReceivedData() {
  let lines = "";
  for (const { kind, url, status, body } of unreadData.splice(0)) {
    lines += `${stringify({ __proto__: null, kind, url, status, body: serializeBody(body) })}\n`;
  }
  return lines;
}
