// Uncaught exceptions in the code that an action ran, and form submissions that the page's policy blocked.

import { currentAction, getCause } from "./causality.js";
import { sendMessage } from "./channel.js";
import { getTime, String } from "./intrinsics.js";

const REJECTION_WINDOW_MS = 150;
/** @type {Set<string>} */
const backgroundErrors = new Set();

/**
 * @param {unknown} error
 * @param {{ isCausedByAction: boolean }} options
 */
function reportScriptError(error, { isCausedByAction }) {
  const text = String(error instanceof Error ? `${error.name}: ${error.message}` : error).slice(0, 200);
  if (/^AbortError|ResizeObserver loop|^Script error/.test(text) || backgroundErrors.has(text)) return;
  if (isCausedByAction && currentAction) sendMessage("scriptError", { watch: currentAction.id, text });
  else if (backgroundErrors.size < 100) backgroundErrors.add(text);
}

/** @param {Event} event */
export function handleError(event) {
  if (!(event instanceof ErrorEvent)) return;
  reportScriptError(event.error ?? event.message, {
    isCausedByAction: !!currentAction && getCause().kind === "action",
  });
}

/**
 * This event is dispatched in a later task, which has no cause.
 * @param {Event} event
 */
export function handleRejection(event) {
  const isCausedByAction = !!currentAction && getTime() - currentAction.lastCallbackTime < REJECTION_WINDOW_MS;
  reportScriptError(/** @type {PromiseRejectionEvent} */ (event).reason, { isCausedByAction });
}

/** @param {Event} event */
export function handlePolicyViolation(event) {
  const { isTrusted, disposition, effectiveDirective, blockedURI } = /** @type {SecurityPolicyViolationEvent} */ (
    event
  );
  if (currentAction && isTrusted && disposition === "enforce" && effectiveDirective === "form-action") {
    sendMessage("formBlocked", { watch: currentAction.id, url: blockedURI });
  }
}
