// The origin's local storage, session storage and cookies.

import { LEXICON } from "./lexicon.js";

/** Returns the stored items and cookies, except those of analytics. */
export function readStoredItems() {
  /** @type {Map<string, string | null>} */
  const items = new Map();
  if (origin === "null") return items; // a sandboxed frame has no access
  try {
    for (const [index, store] of [localStorage, sessionStorage].entries()) {
      for (const key of Object.keys(store).slice(0, 500)) {
        if (!LEXICON.TRACKING_KEY.test(key)) items.set(index + key, store.getItem(key));
      }
    }
    for (const cookie of document.cookie.split("; ")) {
      if (cookie && !LEXICON.TRACKING_KEY.test(cookie)) items.set(cookie.split("=")[0], cookie);
    }
  } catch (error) {
    if (/** @type {Error} */ (error).name !== "SecurityError") throw error;
  }
  return items;
}

export const readLocalStorage = () => (origin.startsWith("http") ? { [origin]: { ...localStorage } } : {});

export const hasSessionStorage = () => origin !== "null" && sessionStorage.length > 0;
