// Traversal of the flat tree: the page as it is rendered, through shadow roots and slots.

import { wheelListenerElements } from "./element_sets.js";

/** @typedef {Document | ShadowRoot} Root */

export const UNRENDERED_TAGS = new Set([
  "script",
  "style",
  "noscript",
  "template",
  "head",
  "title",
  "desc",
  "defs",
  "datalist",
]);
/** Elements whose children are not rendered as page content. */
export const OPAQUE_TAGS = new Set(["select", "textarea", "iframe", "canvas", "video", "audio", "object"]);
const OBSERVER_OPTIONS = { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true };

/** @type {WeakMap<Node, ShadowRoot>} */
const rootsByHost = new WeakMap();
/** @type {Set<WeakRef<ShadowRoot>>} */
const shadowRoots = new Set();
/** @type {MutationObserver | null} */
let rootObserver = null;

/**
 * @param {Node} node
 * @returns {node is Element}
 */
export const isElement = (node) => node.nodeType === 1;
/**
 * @param {Node} node
 * @returns {node is Text}
 */
export const isText = (node) => node.nodeType === 3;
/** @param {Node} node */
export const getRoot = (node) => /** @type {Root} */ (node.getRootNode());
/**
 * @param {Element} element
 * @param {string} name
 */
export const getAttribute = (element, name) => element.getAttribute(name) ?? "";
export const hasShadowRoots = () => shadowRoots.size > 0;
/**
 * Returns the innermost target of `event` that this world can see.
 * @param {Event} event
 */
export const getEventTarget = (event) => /** @type {Element} */ (event.composedPath()[0]);

/** @param {ShadowRoot} root */
export function registerShadowRoot(root) {
  if (rootsByHost.get(root.host) === root) return;
  rootsByHost.set(root.host, root);
  shadowRoots.add(new WeakRef(root));
  rootObserver?.observe(root, OBSERVER_OPTIONS);
}

/**
 * Attaches `observer` to the document and to every present and future shadow root.
 * @param {MutationObserver} observer
 */
export function observeAllRoots(observer) {
  rootObserver = observer;
  for (const root of iterateRoots()) observer.observe(root, OBSERVER_OPTIONS);
}

/**
 * Returns an open or closed root. A declarative one passes no hook, so it is registered here.
 * @param {Element} element
 */
export function getShadowRoot(element) {
  if (element.shadowRoot) registerShadowRoot(element.shadowRoot);
  return rootsByHost.get(element);
}

/** Registers all declarative shadow roots, and returns whether any was new. */
export function discoverShadowRoots() {
  const knownCount = shadowRoots.size;
  for (const root of iterateRoots()) root.querySelectorAll("*").forEach(getShadowRoot);
  return shadowRoots.size > knownCount;
}

/** @returns {Generator<Root>} */
export function* iterateRoots() {
  yield document;
  for (const reference of shadowRoots) {
    const root = reference.deref();
    if (!root) shadowRoots.delete(reference);
    else if (root.host.isConnected) yield root;
  }
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export const getParent = (node) =>
  /** @type {Element} */ (node).assignedSlot ??
  node.parentElement ??
  /** @type {ShadowRoot | null} */ (node.parentNode)?.host ??
  null;

/**
 * Returns the parent of a text node, and any other node itself.
 * @param {Node} node
 */
export const getContainer = (node) => (isText(node) ? (node.parentNode ?? node) : node);

/**
 * @param {Element} element
 * @returns {Node[]}
 */
export function getChildren(element) {
  const assignedNodes = element.localName === "slot" ? /** @type {HTMLSlotElement} */ (element).assignedNodes() : null;
  if (assignedNodes?.length) return assignedNodes;
  const children = []; // faster than creating and iterating a NodeList
  for (let child = (getShadowRoot(element) ?? element).firstChild; child; child = child.nextSibling)
    children.push(child);
  return children;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {Iterable<Node>}
 */
export function getRenderedChildren(element, style) {
  if (element.localName === "details" && !element.open) return element.querySelectorAll(":scope > summary");
  const children = getChildren(element);
  return children.length && style.contentVisibility !== "hidden" ? children : [];
}

/**
 * Returns `node` or its nearest ancestor that matches a selector or passes a test.
 * @param {Node | null} node
 * @param {string | ((element: Element) => unknown)} test
 */
export function findClosest(node, test) {
  for (let element = node && (isElement(node) ? node : getParent(node)); element; element = getParent(element)) {
    if (typeof test === "string" ? element.matches(test) : test(element)) return element;
  }
  return null;
}

/**
 * Whether `node` is `ancestor` or is inside it.
 * @param {Node | null | undefined} node
 * @param {Node | null} ancestor
 */
export const isWithin = (node, ancestor) =>
  !!node && !!ancestor && (ancestor.contains(node) || !!findClosest(node, (element) => element === ancestor));

/**
 * Returns the elements in `scope` that match `selector`, including those in shadow roots.
 * @param {string} selector
 * @param {ParentNode} [scope]
 */
export function queryAll(selector, scope = document) {
  const elements = [...scope.querySelectorAll(selector)];
  for (const root of iterateRoots()) {
    if (root instanceof ShadowRoot && (scope === document || isWithin(root.host, scope)))
      elements.push(...root.querySelectorAll(selector));
  }
  return elements;
}

/**
 * Returns the running animations that last at most `maxDurationMs`. A document does not list its shadow roots'.
 * @param {number} maxDurationMs
 */
export const listRunningAnimations = (maxDurationMs) =>
  [...iterateRoots()]
    .flatMap((root) => root.getAnimations())
    .filter((animation) => animation.playState === "running" && getEndTime(animation) <= maxDurationMs);

/** @param {Animation} animation */
export const getEndTime = (animation) => Number(animation.effect?.getComputedTiming().endTime);
/** @param {Animation} animation */
export const getKeyframeEffect = (animation) => /** @type {KeyframeEffect} */ (animation.effect);

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function isVisible(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const hasNoBox = getComputedStyle(element).display === "contents" || element.localName === "option";
  const parent = hasNoBox && !element.hidden && getParent(element);
  return !!parent && isVisible(parent);
}

/** @param {Element} element */
export function hasArea(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1;
}

/** @param {string} display */
export const isInline = (display) => display.startsWith("inline") || display === "contents";

/**
 * Whether `element` clips its content, and has no area in which to show any.
 * @param {Element} element
 * @param {CSSStyleDeclaration} [style]
 */
export const isZeroSizeClip = (element, style = getComputedStyle(element)) =>
  (style.overflowY !== "visible" && !element.clientHeight) || (style.overflowX !== "visible" && !element.clientWidth)
    ? !/^(inline|contents)$/.test(style.display) && element !== document.body && element !== document.documentElement
    : false;

/**
 * Whether an ancestor with no area clips `element`. A positioned element is only clipped from its containing block on.
 * @param {Element} element
 */
export function isClippedAway(element) {
  let { position } = getComputedStyle(element);
  for (let ancestor = getParent(element); ancestor && position !== "fixed"; ancestor = getParent(ancestor)) {
    const style = getComputedStyle(ancestor);
    if (position === "absolute" && style.position === "static") continue;
    if (isZeroSizeClip(ancestor, style)) return true;
    ({ position } = style);
  }
  return false;
}

/**
 * Returns how far the content of `element` overflows it along an axis, or 0 if nothing can scroll it. With
 * `overflow: hidden`, a script scrolls it on wheel events.
 * @param {Element} element
 * @param {boolean} isHorizontal
 * @param {CSSStyleDeclaration} [style]
 */
export function getScrollRange(element, isHorizontal, style = getComputedStyle(element)) {
  const overflow = isHorizontal ? style.overflowX : style.overflowY;
  const isScrolled = /auto|scroll/.test(overflow) || (overflow === "hidden" && wheelListenerElements.has(element));
  if (!isScrolled || element === document.body || element === document.documentElement) return 0;
  const range = isHorizontal ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  return range > 8 ? range : 0;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} [style]
 */
export const isScrollable = (element, style = getComputedStyle(element)) =>
  getScrollRange(element, false, style) > 0 || getScrollRange(element, true, style) > 0;

/**
 * @param {number} x
 * @param {number} y
 */
export function getElementAtPoint(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const root = getShadowRoot(element);
    if (!root) break;
    /** @type {Element | null | undefined} */
    let inner = root.elementFromPoint(x, y);
    // Slotted text hits the host.
    if (inner === element) inner = root.elementsFromPoint(x, y).find((hit) => hit.getRootNode() === root);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

export function getFocusedElement() {
  let element = document.activeElement;
  while (element) {
    /** @type {Element | null | undefined} */
    const inner = getShadowRoot(element)?.activeElement;
    if (!inner) break;
    element = inner;
  }
  return element;
}

/**
 * Whether `element` is visible, and not collapsed to no size as an idle progress bar is.
 * @param {Element} element
 */
export const isUncollapsed = (element) => isVisible(element) && (hasArea(element) || !isZeroSizeClip(element));
