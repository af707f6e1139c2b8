// Built-ins, captured before the page's scripts can replace or observe them. Biome rejects the globals of the same
// names in this directory.

export const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
export const { stringify, parse } = JSON;
export const { CustomEvent, FocusEvent, Map, PerformanceObserver, Proxy, String, URL, WeakMap, WeakRef } = window;
export const { performance, document } = window;

/**
 * Turns a method into a function that takes its receiver first. The caller declares the signature.
 * @template Signature
 * @param {Function | undefined} method
 * @returns {Signature}
 */
const uncurry = (method) => /** @type {Signature} */ (Function.prototype.call.bind(/** @type {Function} */ (method)));

/** @type {<E extends Event>(target: EventTarget, type: string, listener: (event: E) => void, options?: boolean | AddEventListenerOptions) => void} */
export const addListener = uncurry(EventTarget.prototype.addEventListener);
/** @type {(target: EventTarget, event: Event) => boolean} */
export const dispatch = uncurry(EventTarget.prototype.dispatchEvent);
/** @type {<T, U>(promise: Promise<T>, onValue: (value: T) => U, onError?: (error: Error) => U) => Promise<U>} */
export const chainPromise = uncurry(Promise.prototype.then);
/** @type {(event: Event) => string} */
export const getEventDetail = uncurry(getOwnPropertyDescriptor(CustomEvent.prototype, "detail")?.get);
/** @type {(node: Node) => Node | null} */
export const getParentNode = uncurry(getOwnPropertyDescriptor(Node.prototype, "parentNode")?.get);
/** @type {(document: Document, x: number, y: number) => Node | null} */
export const getElementFromPoint = uncurry(Document.prototype.elementFromPoint);
export const getTime = performance.now.bind(performance);
export const enqueueMicrotask = queueMicrotask.bind(window);

/**
 * Returns `url` resolved against the document's base URL, or null if it is invalid.
 * @param {string} url
 */
export const resolveUrl = (url) => (URL.canParse(url, document.baseURI) ? new URL(url, document.baseURI) : null);
