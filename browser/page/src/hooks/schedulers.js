// Timers, animation frames and layout observers carry the cause of the code that scheduled them.

import { attributeTask, BACKGROUND, createCause, currentAction, deriveCause, getCause } from "./causality.js";
import { sendMessage } from "./channel.js";
import { apply, Map } from "./intrinsics.js";
import { observeConstructor, observeMethod, wrapMethod } from "./patch.js";
import { endWork, startWork } from "./pending_work.js";

/** @import { WorkType } from "../messages.js" */
/** @import { Cause } from "./causality.js" */
/** @import { PageValue } from "./patch.js" */
/** @import { Work } from "./pending_work.js" */

/** Returns a value that changes whenever the current action causes a callback. */
export const getActionProgress = () => currentAction && currentAction.id + currentAction.callbackCount;

/**
 * Returns the cause for a callback of `work`. A loop that was already running may pick up the action's work, if the
 * action has run code since `lastProgress`.
 * @param {Work} work
 * @param {string | null} lastProgress
 * @returns {Cause}
 */
export function getCallbackCause(work, lastProgress) {
  const { cause, delay } = work;
  const isOfCurrentAction = cause.actionId === currentAction?.id;
  const mayBeSharedLoop = delay < 20 || ((cause.depth >= 3 || work.type === "interval") && delay <= 500);
  const hasActionProgressed = currentAction?.callbackCount && lastProgress !== getActionProgress();
  if (!isOfCurrentAction && mayBeSharedLoop && hasActionProgressed)
    return { ...createCause("doubt"), loopCause: deriveCause(cause) };
  return cause.kind === "doubt" && !isOfCurrentAction ? { ...BACKGROUND, depth: cause.depth + 1 } : deriveCause(cause);
}

/**
 * @param {object | undefined} owner
 * @param {string} name
 * @param {string} cancelName
 * @param {WorkType} type
 * @param {(args: PageValue[]) => number} getDelay
 * @param {Map<unknown, Work>} [workByHandle]
 */
function patchScheduler(owner, name, cancelName, type, getDelay, workByHandle = new Map()) {
  wrapMethod(owner, name, (original, receiver, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(original, receiver, args);
    const cause = getCause();
    const work = startWork(cause.loopCause ?? cause, type, +getDelay(args) || 0);
    let lastProgress = getActionProgress();
    /** @type {(this: unknown, ...callbackArgs: unknown[]) => unknown} */
    args[0] = function (...callbackArgs) {
      attributeTask(getCallbackCause(work, lastProgress));
      try {
        return apply(callback, this, callbackArgs);
      } finally {
        lastProgress = getActionProgress();
        if (type === "interval") {
          work.cause = deriveCause(work.cause);
        } else {
          workByHandle.delete(handle);
          endWork(work);
        }
      }
    };
    /** @type {unknown} */
    const handle = apply(original, receiver, args);
    workByHandle.set(handle, work);
    return handle;
  });
  observeMethod(owner, cancelName, (_, args) => {
    endWork(workByHandle.get(args[0]));
    workByHandle.delete(args[0]);
  });
}

/**
 * Sizes and visibility change with the layout, which a click that has changed nothing cannot have affected.
 * @param {Function} callback
 * @returns {((this: unknown, ...args: unknown[]) => unknown)}
 */
const wrapLayoutCallback = (callback) =>
  function (...args) {
    if (currentAction?.kind === "click" && !currentAction.hasChangedPage) attributeTask(BACKGROUND);
    return apply(callback, this, args);
  };

export function installSchedulerHooks() {
  const timers = new Map(); // shared, because either clear function cancels either type
  patchScheduler(window, "setTimeout", "clearTimeout", "timer", (args) => args[1], timers);
  patchScheduler(window, "setInterval", "clearInterval", "interval", (args) => args[1], timers);
  patchScheduler(window, "requestAnimationFrame", "cancelAnimationFrame", "timer", () => 16);
  patchScheduler(window, "requestIdleCallback", "cancelIdleCallback", "timer", () => 50);
  patchScheduler(window.Scheduler?.prototype, "postTask", "", "timer", (args) => args[1]?.delay);
  for (const name of /** @type {const} */ (["ResizeObserver", "IntersectionObserver"])) {
    observeConstructor(
      name,
      () => {},
      ([callback, ...rest]) => [typeof callback === "function" ? wrapLayoutCallback(callback) : callback, ...rest],
    );
  }
  // The rest of a handler that a dialog suspended belongs to the action that closes the dialog.
  for (const name of ["confirm", "prompt"]) observeMethod(window, name, () => sendMessage("dialogClosed", {}));
}
