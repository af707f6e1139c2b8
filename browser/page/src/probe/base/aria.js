// Playwright's role and name code, and the caches that make it fast.

import { getRoot } from "./dom.js";

/** @type {ReturnType<typeof loadAria> | undefined} */
let ariaModule;
/**
 * For each root, its labels by control. Null outside `withCaches`.
 * @type {Map<Node, Map<Element | null, HTMLLabelElement[]>> | null}
 */
let labelCache = null;

export function getAria() {
  ariaModule ??= loadAria();
  return ariaModule;
}

/**
 * Runs `read`, which must not change the page, with roles, names and labels cached.
 * @template T
 * @param {() => T} read
 */
export function withCaches(read) {
  const outerCache = labelCache;
  labelCache ??= new Map();
  getAria().beginAriaCaches();
  try {
    return read();
  } finally {
    getAria().endAriaCaches();
    labelCache = outerCache;
  }
}

/** The browser searches the whole page for each read of `labels`. In this world, `withCaches` needs only one search. */
export function installLabelCache() {
  for (const { prototype } of [HTMLButtonElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
    const nativeGetter = Object.getOwnPropertyDescriptor(prototype, "labels")?.get;
    Object.defineProperty(prototype, "labels", {
      /** @this {Element} */
      get() {
        if (!labelCache) return nativeGetter?.call(this);
        const root = getRoot(this);
        if (!labelCache.has(root))
          labelCache.set(
            root,
            Map.groupBy(root.querySelectorAll("label"), (label) => label.control),
          );
        return labelCache.get(root)?.get(this) ?? [];
      },
    });
  }
}
