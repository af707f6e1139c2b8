// The net change that an action's work made. A change of the kind `action` was traced to the input. One of the kind
// `doubt` is unattributed, and counts unless the page also makes it by itself.

import {
  findClosest,
  getAttribute,
  getContainer,
  getEndTime,
  getFocusedElement,
  getParent,
  getShadowRoot,
  hasArea,
  isElement,
  isText,
  isVisible,
  isWithin,
  UNRENDERED_TAGS,
} from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { backgroundChanges, flushMutations } from "../base/mutations.js";
import { collapseWhitespace, compact, takeMatching } from "../base/text.js";
import { readStoredItems } from "../base/web_storage.js";
import { acceptsText, getFieldKind } from "../elements/field_values.js";
import { isControl, isReadOnly, isShown } from "../elements/roles.js";
import { BUSY_INDICATORS, CONTROLS } from "../elements/selectors.js";
import { ensureBaseline, readRawValue } from "./baseline.js";
import { isAttributeStyled, isClassChangeVisible, isStyleChangeVisible } from "./style_diff.js";

/** @import { CauseKind } from "../../messages.js" */
/** @import { ActionContext, ValueChange } from "./context.js" */

/**
 * @typedef {object} PageChange
 * @property {string} effect
 * @property {CauseKind} kind
 * @property {Element | null} [element] The element to show.
 * @property {boolean} [includesSubtree] Whether its contents are new too.
 * @property {Element} [restyledElement] An element of which only a class or another styled attribute changed.
 * @property {string} [removedText]
 * @property {boolean} [isBusy] Whether it only indicates progress.
 */

/**
 * @typedef {object} Diff
 * @property {PageChange[]} changes
 * @property {PageChange[]} lastingChanges Those that count as effects of the action.
 * @property {boolean} isAttributed Whether one of those was traced to the input.
 * @property {boolean} hasBusyIndicator
 * @property {boolean} isOnlyBusy Whether there is a busy indicator and no lasting change.
 */

const STATE_ATTRIBUTE =
  /^(aria-(pressed|expanded|selected|checked|current|valuenow|valuetext|invalid|label|sort|disabled|activedescendant)|open|disabled|readonly|checked|selected|src|d|points|transform|fill|c?[xy][12]?|width|height)$/;
const GRAPHICS = "img, svg, canvas, iframe, video";

/**
 * Returns the elements that are new with their contents.
 * @param {PageChange[]} changes
 */
export const listSubtrees = (changes) =>
  compact(changes.map(({ element, includesSubtree }) => includesSubtree && element));

/**
 * @param {ActionContext} action
 * @param {Element} element
 */
const wasHidden = (action, element) => !!action.baseline?.hiddenElements.has(element);

/**
 * @param {ActionContext} action
 * @param {Element} element
 * @param {string} name
 * @param {string | null} oldValue
 */
function isAttributeChangeVisible(action, element, name, oldValue) {
  if (element.getAttribute(name) === oldValue) return false;
  const mayHaveHidden = () =>
    /^(class|style|hidden|open)$/.test(name) && isVisible(getParent(element) ?? element) && !wasHidden(action, element);
  if (!isVisible(element) && !mayHaveHidden()) return false;
  if (name === "class") return isClassChangeVisible(action, element, oldValue);
  if (name === "style") return isStyleChangeVisible(action, element, oldValue) && !isDecoration(action, element);
  if (name === "type") return !!getFieldKind(element);
  if (name === "value") return element.matches("progress, meter");
  return name === "hidden" || STATE_ATTRIBUTE.test(name) || isAttributeStyled(element, name, oldValue);
}

/**
 * Some libraries give every popup the role `tooltip`, so one that holds controls does not count.
 * @param {Element} element
 */
function isInTooltip(element) {
  const tooltip = findClosest(element, "[role=tooltip]");
  return !!tooltip && !tooltip.querySelector(`${CONTROLS}, td`);
}

/**
 * Whether `element` is a ripple, a tooltip or a focus ring.
 * @param {ActionContext} action
 * @param {Element} element
 */
function isDecoration(action, element) {
  if (action.kind !== "hover" && isInTooltip(element)) return true;
  if (element.textContent.trim() || element.matches(`${GRAPHICS}, svg *`) || element.querySelector(GRAPHICS))
    return false;
  if (LEXICON.TRANSIENT_CLASS.test(getAttribute(element, "class"))) return true;
  const { pointerEvents, position } = getComputedStyle(element);
  const isInsideTarget = element !== action.element && isWithin(element, action.element);
  return /absolute|fixed/.test(position) && (pointerEvents === "none" || isInsideTarget);
}

/** @param {Node | null} node */
const asContentElement = (node) => (node && isElement(node) && !UNRENDERED_TAGS.has(node.localName) ? node : null);

/**
 * Returns the markup of `node` without the attributes that differ between two renderings of the same content.
 * @param {Node} node
 */
function serializeContent(node) {
  if (isText(node)) return collapseWhitespace(node.data);
  return asContentElement(node)?.outerHTML.replace(/ (id|for|aria-\w+by|data-[\w-]+)="[^"]*"|>\s+</g, "") ?? "";
}

/**
 * @param {ActionContext} action
 * @param {Node} removedNode
 */
function wasRendered(action, removedNode) {
  if (isText(removedNode)) return !!removedNode.data.trim();
  const element = asContentElement(removedNode);
  if (!element || wasHidden(action, element) || element.matches("link, meta") || isInTooltip(element)) return false;
  const contentSelector = `${GRAPHICS}, svg *, ${CONTROLS}`;
  if (element.textContent.trim() || element.matches(contentSelector) || element.querySelector(contentSelector))
    return true;
  const wasInsideTarget = isWithin(action.removedNodes.get(element)?.parent, action.element);
  return !LEXICON.TRANSIENT_CLASS.test(getAttribute(element, "class")) && !wasInsideTarget;
}

/** @param {Node} node */
export function isBusyIndicator(node) {
  if (!isElement(node)) return false;
  const text = node.textContent.trim();
  const hasEndlessAnimation = () =>
    node.getAnimations({ subtree: true }).some((animation) => getEndTime(animation) === Infinity);
  if (text ? LEXICON.BUSY_TEXT.test(text) : hasEndlessAnimation()) return true;
  return text.length < 30 && (node.matches(BUSY_INDICATORS) || !!node.querySelector(BUSY_INDICATORS));
}

/**
 * Returns the first words of a node that is no longer rendered.
 * @param {Node} node
 */
function readRemovedText(node) {
  let text = isText(node) ? node.data : "";
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  while (text.length < 200 && walker.nextNode()) {
    if (asContentElement(walker.currentNode.parentNode)) text += ` ${walker.currentNode.nodeValue?.trim()}`.trimEnd();
  }
  return collapseWhitespace(text).slice(0, 100);
}

/**
 * A node that keeps changing with no known cause is the page's own. One that changed only during loading is not.
 * @param {ActionContext} action
 * @param {Node} node
 * @param {CauseKind} kind
 */
function isCausedByAction(action, node, kind) {
  if (kind === "action") return true;
  if (!action.hasReachedWorker && (action.unattributedChanges.get(node)?.count ?? 0) > 2) return false;
  const history = backgroundChanges.get(node);
  return !history || history.lastTime < action.startTime - (history.count > 1 ? 3 * history.maxInterval + 500 : 0);
}

/**
 * @param {ActionContext} action
 * @param {Node} node
 */
const isInAddedNode = (action, node) =>
  !!findClosest(node, (ancestor) => action.addedNodes.has(ancestor) && !action.removedNodes.has(ancestor));

/**
 * @param {ActionContext} action
 * @returns {Generator<PageChange>}
 */
function* findMoves(action) {
  for (const [node, { parent, previousSibling, kind }] of action.removedNodes) {
    const hasMoved = node.isConnected && (node.parentNode !== parent || node.previousSibling !== previousSibling);
    if (hasMoved && isElement(node) && isVisible(node) && isCausedByAction(action, parent, kind))
      yield { effect: "moved", kind, element: node, includesSubtree: true };
  }
}

/**
 * Returns the children that each parent gained and lost.
 * @param {ActionContext} action
 */
function groupChildChanges(action) {
  /** @type {Map<Node, { added: Node[], removed: Node[], kind: CauseKind }>} */
  const groups = new Map();
  const getGroup = (/** @type {Node} */ parent, /** @type {CauseKind} */ kind) => {
    const group = groups.get(parent) ?? { added: [], removed: [], kind };
    groups.set(parent, group);
    if (kind === "action") group.kind = kind;
    return group;
  };
  for (const [node, { parent, kind }] of action.removedNodes)
    if (!node.isConnected) getGroup(parent, kind).removed.push(node);
  for (const [node, { kind }] of action.addedNodes) {
    if (node.isConnected && node.parentNode && !action.removedNodes.has(node))
      getGroup(node.parentNode, kind).added.push(node);
  }
  return groups;
}

/** @param {Element} element */
function isRendered(element) {
  if (!isVisible(element) || !(hasArea(element) || element.firstElementChild || getShadowRoot(element))) return false;
  return getComputedStyle(element).opacity !== "0" || element.getAnimations().length > 0 || isControl(element);
}

/**
 * @param {ActionContext} action
 * @returns {Generator<PageChange>}
 */
function* findChildChanges(action) {
  for (const [parent, { added, removed, kind }] of groupChildChanges(action)) {
    /** @type {Node} */
    const container = parent instanceof ShadowRoot ? parent.host : parent;
    if (!parent.isConnected || !isElement(container) || !isCausedByAction(action, parent, kind)) continue;
    if (isInAddedNode(action, container)) continue;
    if (
      added.length &&
      removed.length &&
      added.map(serializeContent).join("") === removed.map(serializeContent).join("")
    )
      continue;
    // A library appends to its style sheet when a ripple first shows.
    const isAppended = !removed.length && container.childNodes.length > 1;
    if (kind === "action" && container.matches("title, style") && !isAppended)
      yield { effect: container.localName, kind };
    if (!isVisible(container)) continue;
    for (const node of added.slice(0, 300)) {
      if (isText(node) && node.data.trim() && !isDecoration(action, container))
        yield { effect: "text", kind, element: container, includesSubtree: true };
      const element = asContentElement(node);
      if (element && isRendered(element) && !isDecoration(action, element))
        yield { effect: "added", kind, element, includesSubtree: true };
    }
    const isBusy = added.some((node) => isBusyIndicator(getContainer(node)));
    for (const node of takeMatching(removed, 5, (candidate) => wasRendered(action, candidate))) {
      yield { effect: "removed", kind, removedText: added.length ? "" : readRemovedText(node), isBusy };
    }
  }
}

/**
 * @param {ActionContext} action
 * @returns {Generator<PageChange>}
 */
function* findTextChanges(action) {
  for (const [node, { oldValue, kind }] of action.textChanges) {
    const element =
      node.isConnected && collapseWhitespace(oldValue ?? "") !== collapseWhitespace(node.data) && getParent(node);
    if (
      element &&
      isCausedByAction(action, node.parentNode ?? node, kind) &&
      isVisible(element) &&
      !isDecoration(action, element)
    ) {
      yield { effect: "text", kind, element, includesSubtree: true };
    }
  }
}

/**
 * @param {ActionContext} action
 * @param {Element} element
 * @param {string} name
 * @param {ValueChange} change
 * @returns {PageChange}
 */
function describeAttributeChange(action, element, name, { oldValue, kind }) {
  const isStylingOnly = !STATE_ATTRIBUTE.test(name) && !/^(style|hidden|type|value)$/.test(name);
  const isBusy =
    (element === action.element && /disabled/.test(name)) ||
    (isStylingOnly && LEXICON.BUSY_CLASS.test(getAttribute(element, name)));
  const effect = STATE_ATTRIBUTE.test(name) ? "state" : "restyled";
  if (!isVisible(element)) return { effect, kind, isBusy, removedText: readRemovedText(element) };
  if (isStylingOnly) return { effect, kind, isBusy, restyledElement: element };
  const includesSubtree =
    name === "style" ? /display:\s*none|visibility:\s*hidden/.test(oldValue ?? "") : /^(hidden|open)$/.test(name);
  return { effect, kind, isBusy, includesSubtree, element: includesSubtree || name !== "style" ? element : null };
}

/**
 * @param {ActionContext} action
 * @returns {Generator<PageChange>}
 */
function* findAttributeChanges(action) {
  let remainingCount = 200;
  for (const [element, changes] of action.attributeChanges) {
    if (!element.isConnected || isInAddedNode(action, element)) continue;
    for (const [name, change] of changes) {
      if (
        !isCausedByAction(action, element, change.kind) ||
        !isAttributeChangeVisible(action, element, name, change.oldValue)
      )
        continue;
      yield describeAttributeChange(action, element, name, change);
      if (!remainingCount--) return;
    }
  }
}

/**
 * Yields what became visible, even by a style rule alone. Without other changes, plain text is due to the hover.
 * @param {ActionContext} action
 * @param {{ hasOtherChanges: boolean }} options
 * @returns {Generator<PageChange>}
 */
function* findReveals(action, { hasOtherChanges }) {
  const changesByItself = (/** @type {Element} */ element) =>
    element !== document.body && !isCausedByAction(action, element, "doubt");
  for (const element of ensureBaseline(action).hiddenElements) {
    if (!element.isConnected || !isVisible(element) || isDecoration(action, element)) continue;
    const attributeChanges = [...(action.attributeChanges.get(element)?.values() ?? [])];
    const change = { effect: "revealed", element, includesSubtree: true };
    if (attributeChanges.some(({ kind }) => isCausedByAction(action, element, kind)))
      yield { ...change, kind: "doubt" };
    if (attributeChanges.length || action.hoverChangedNodes.has(element) || findClosest(element, changesByItself))
      continue;
    if (hasOtherChanges || action.kind === "hover" || isControl(element) || element.querySelector(CONTROLS))
      yield { ...change, kind: "action" };
  }
}

/**
 * A page also scrolls by itself and when its layout shifts, so a click must have requested it.
 * @param {ActionContext} context
 */
const isScrollIntended = ({ kind, element, hasScrollCall }) =>
  kind !== "click" || hasScrollCall || (findClosest(element, "a[href]")?.hash ?? "").length > 1;

/**
 * Yields the changes that leave the DOM as it was.
 * @param {ActionContext} action
 * @returns {Generator<PageChange>}
 */
function* findNonDomChanges(action) {
  const baseline = ensureBaseline(action);
  for (const [field, oldValue] of baseline.fieldValues) {
    if (field.isConnected && readRawValue(field) !== oldValue && isCausedByAction(action, field, "doubt")) {
      yield { effect: "value", kind: "action", element: isShown(field) ? field : null };
    }
  }
  for (const [source, { effect, kind }] of action.sideEffects) {
    if (effect === "scroll" && !isScrollIntended(action)) continue;
    if (typeof source === "string" ? kind !== "action" : !isCausedByAction(action, source, kind)) continue;
    const isOpenPopover = effect === "popover" && source instanceof Element && isVisible(source);
    yield { effect, kind, element: isOpenPopover ? source : null, includesSubtree: true };
  }
  if (`${scrollX},${scrollY}` !== baseline.scrollPosition && isScrollIntended(action))
    yield { effect: "scroll", kind: "action" };
  const selection = action.kind === "click" && String(getSelection());
  if (selection && selection !== baseline.selection) yield { effect: "selection", kind: "action" };
  const focused = getFocusedElement();
  if (!focused || focused === baseline.focusedElement || focused === document.body) return;
  if (focused.localName === "iframe" && action.element) {
    yield { effect: "focus", kind: "action" };
  } else if (
    (acceptsText(focused) && !isReadOnly(focused)) ||
    focused.localName === "select" ||
    action.kind === "press"
  ) {
    yield { effect: "focus", kind: "action", element: focused === action.element ? null : focused };
  }
}

/**
 * Storage writes have no cause, so a key counts only if the input changed it and it has stayed so, or a timer did.
 * @param {ActionContext} context
 */
function hasStorageChanged({ baseline, storedItemsAfterInput: afterInput, hasTimerFired, isDelayed }) {
  const before = baseline?.storedItems;
  if (!before || !afterInput) return false;
  const current = readStoredItems();
  const after = hasTimerFired || isDelayed ? current : afterInput;
  const changedKeys = compact([...before.keys(), ...after.keys()]).filter((key) => before.get(key) !== after.get(key));
  return changedKeys.some((key) => hasTimerFired || current.get(key) === afterInput.get(key));
}

/**
 * @param {ActionContext} action
 * @returns {Diff}
 */
export function computeDiff(action) {
  flushMutations();
  const changes = [findMoves, findChildChanges, findTextChanges, findAttributeChanges].flatMap((findChanges) => [
    ...findChanges(action),
  ]);
  changes.push(...findReveals(action, { hasOtherChanges: changes.length > 0 }), ...findNonDomChanges(action));
  if (!changes.length && hasStorageChanged(action)) changes.push({ effect: "storage", kind: "doubt" });
  const settledChanges = changes.filter(
    ({ isBusy, element, includesSubtree }) => !isBusy && !(element && includesSubtree && isBusyIndicator(element)),
  );
  const hasBusyIndicator = settledChanges.length < changes.length;
  const isAttributed = settledChanges.some(({ kind }) => kind === "action");
  // On a page that was still loading, an unattributed change proves nothing.
  const isConclusive = isAttributed || action.hasReachedWorker || !action.wasPageLoading;
  const lastingChanges = isConclusive ? settledChanges : settledChanges.filter(({ effect }) => effect === "storage");
  return {
    changes,
    lastingChanges,
    isAttributed,
    hasBusyIndicator,
    isOnlyBusy: hasBusyIndicator && !lastingChanges.length,
  };
}
