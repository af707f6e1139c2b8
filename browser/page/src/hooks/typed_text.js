// Text that actions have typed and that no socket message has carried yet. A loop of the page may send it later, and
// that message is then the write of an action, although no action caused it.

import { currentAction } from "./causality.js";
import { Map, stringify } from "./intrinsics.js";

/** @import { ActionStart } from "../messages.js" */

const MIN_TYPED_LENGTH = 4;
const MAX_FIELD_COUNT = 50;
/** @type {Map<Element, { text: string, isApproved: boolean }>} */
const unsentTexts = new Map();
/**
 * The latest action that was not a hover or a scroll.
 * @type {{ id: string, approvesTyping: boolean, allowsQueuedWrites: boolean } | null}
 */
export let lastInputAction = null;

/**
 * Records the action that is starting. A commit or a live action approves what has been typed so far.
 * @param {ActionStart} start
 */
export function recordInputAction({ id, kind, approvesTyping = true, allowsQueuedWrites = true }) {
  if (id === lastInputAction?.id || /^(hover|scroll)$/.test(kind)) return;
  lastInputAction = { id, approvesTyping, allowsQueuedWrites };
  if (!approvesTyping) return;
  unsentTexts.forEach((entry) => {
    entry.isApproved = true;
  });
}

/** @param {Event} event */
export function recordTypedText(event) {
  if (!event.isTrusted || !currentAction || !lastInputAction) return;
  const field = /** @type {Element} */ (event.target);
  const text = field.isContentEditable ? field.innerText : field.value;
  if (typeof text !== "string" || /^(password|checkbox|radio)$/.test(field.type ?? "")) return;
  if (unsentTexts.size > MAX_FIELD_COUNT) unsentTexts.delete(/** @type {Element} */ (unsentTexts.keys().next().value));
  const firstLine = text.trim().split("\n")[0].slice(0, 40);
  unsentTexts.set(field, { text: firstLine, isApproved: lastInputAction.approvesTyping });
}

/**
 * Returns the fields whose unsent text is in the socket message `data`.
 * @param {unknown} data
 */
export function findCarriedFields(data) {
  if (typeof data !== "string") return [];
  const isCarried = (/** @type {string} */ text) =>
    text.length >= MIN_TYPED_LENGTH && (data.includes(text) || data.includes(stringify(text).slice(1, -1)));
  return [...unsentTexts].filter(([, { text }]) => isCarried(text)).map(([field]) => field);
}

/** @param {Element[]} fields */
export const hasUnapprovedText = (fields) => fields.some((field) => !unsentTexts.get(field)?.isApproved);

/** @param {Element[]} fields */
export function markTextsSent(fields) {
  for (const field of fields) unsentTexts.delete(field);
}

/**
 * In the user's own browser, a request that a page sends as it unloads cannot be intercepted. So a page on which a run
 * has acted since its last approval is not told that it is unloading.
 * @param {Event} event
 */
export function withholdUnloadEvent(event) {
  if (lastInputAction && !lastInputAction.approvesTyping) event.stopImmediatePropagation();
}
