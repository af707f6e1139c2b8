// Waiting for tasks, frames and page activity.

/** @type {(() => void)[]} */
const activityWaiters = [];

/**
 * @param {number} durationMs
 * @returns {Promise<void>}
 */
export const sleep = (durationMs) => new Promise((resolve) => setTimeout(resolve, durationMs));

export const waitForTask = () => scheduler.postTask(() => {});

/** A hidden frame renders nothing, so this has a timeout. */
export const waitForFrame = () => Promise.race([new Promise(requestAnimationFrame), sleep(100)]);

/** @param {Animation[]} animations */
export const waitForAnimations = (animations) => Promise.allSettled(animations.map(({ finished }) => finished));

/**
 * Waits for the next change to the page or end of work, for at most `timeoutMs`.
 * @param {number} timeoutMs
 * @returns {Promise<void>}
 */
export function waitForActivity(timeoutMs) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, timeoutMs);
    activityWaiters.push(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

export function notifyActivity() {
  for (const resolve of activityWaiters.splice(0)) resolve();
}
