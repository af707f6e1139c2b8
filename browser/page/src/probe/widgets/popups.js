// Finds the popups that belong to a widget: those that its markup names, and those that appeared beside it.

import { findClosest, getAttribute, getFocusedElement, getRoot, hasArea, isWithin, queryAll } from "../base/dom.js";
import { compact, takeFirst } from "../base/text.js";
import { NOTICES } from "../elements/selectors.js";
import { isFloating, POPUP_ROLES } from "./display.js";
import { isPresented } from "./text_runs.js";

const MAX_DISTANCE = 60;

/**
 * Returns the elements that `aria-controls` and `aria-owns` name, in or around the widget.
 * @param {Element} element
 * @param {Element} frame
 */
function listReferencedElements(element, frame) {
  const focused = getFocusedElement();
  const owners = compact([element, findClosest(element, "[role=combobox]"), isWithin(focused, frame) && focused]);
  return owners.flatMap((owner) =>
    compact(
      `${getAttribute(owner, "aria-controls")} ${getAttribute(owner, "aria-owns")}`
        .split(" ")
        .map((id) => id && getRoot(owner).getElementById(id)),
    ),
  );
}

/**
 * @param {Element} part
 * @param {DOMRect} frameBox
 */
function isBeside(part, frameBox) {
  const { left, right, top, bottom } = part.getBoundingClientRect();
  const distance = Math.max(frameBox.left - right, left - frameBox.right, frameBox.top - bottom, top - frameBox.bottom);
  const isInside = top >= frameBox.top - 12 && bottom <= frameBox.bottom + 12;
  return distance <= MAX_DISTANCE && !isInside && hasArea(part) && isPresented(part);
}

/**
 * Returns the outermost positioned ancestor of `part` that does not hold the widget.
 * @param {Element} part
 * @param {Element} element
 */
function findFloatingRoot(part, element) {
  let root = null;
  findClosest(part, (ancestor) => {
    if (isWithin(element, ancestor)) return true;
    if (isFloating(ancestor)) root = ancestor;
    return false;
  });
  return /** @type {Element | null} */ (root);
}

/**
 * Returns the open popups of the widget `element`. `newElements` have appeared since it was given input.
 * @param {Element} element
 * @param {Element} frame
 * @param {Iterable<Element>} newElements
 */
export function listPopups(element, frame, newElements) {
  const frameBox = frame.getBoundingClientRect();
  const isUsable = (/** @type {Element} */ part) => part.isConnected && !isWithin(element, part) && isPresented(part);
  const popups = new Set(
    listReferencedElements(element, frame)
      .filter(isUsable)
      .map((part) => findFloatingRoot(part, element) ?? (part.matches(`${POPUP_ROLES}, [role=dialog], ul`) && part)),
  );
  for (const part of newElements) {
    if (!isUsable(part) || part.matches(NOTICES) || findClosest(part, (ancestor) => popups.has(ancestor))) continue;
    const parts = [part, ...takeFirst(part.getElementsByTagName("*"), 30)];
    const root = findFloatingRoot(part, element) ?? parts.find(isFloating);
    const hasPopupRole = [part, ...queryAll(POPUP_ROLES, part)].some((list) => list.matches(POPUP_ROLES));
    const isChipList =
      isWithin(part, frame) && !parts.some((inner) => isBeside(inner, frameBox)) && !isWithin(part, element);
    if (hasPopupRole ? !isChipList : root && [root, ...parts].some((inner) => isBeside(inner, frameBox)))
      popups.add(root && isWithin(part, root) ? root : part);
  }
  const roots = compact([...popups]);
  return roots.filter((popup) => !roots.some((other) => other !== popup && isWithin(popup, other)));
}
