// Whether the pointer can reach an element, at which point, and what covers it otherwise.

import {
  findClosest,
  getElementAtPoint,
  getKeyframeEffect,
  getParent,
  getRoot,
  hasArea,
  isVisible,
  isWithin,
  listRunningAnimations,
} from "../base/dom.js";
import { isInViewport } from "../base/geometry.js";
import { compact, takeFirst } from "../base/text.js";
import { readInlineText } from "../base/visible_text.js";
import { acceptsText, findEditorSurface, getFieldKind, isToggleKind } from "./field_values.js";
import { getName } from "./names.js";
import { findVisibleLabel, listOpenDialogs } from "./roles.js";
import { CONTROLS, DIALOGS, FIELDS } from "./selectors.js";

/** @import { Point } from "../base/geometry.js" */

/**
 * Points to try, as fractions of a box's width and height.
 * @type {Point[]}
 */
export const SAMPLE_POINTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.05, 0.1],
  [0.95, 0.9],
];
const LAYOUT_PROPERTY = /transform|translate|scale|margin|left|top|right|bottom|inset|width|height/i;

/**
 * Returns the small wrapper that a field shares with its placeholder, icon or editor surface.
 * @param {Element} element
 */
function findFieldWrapper(element) {
  if (!getFieldKind(element) && element.role !== "combobox") return null;
  const editorSurface = findEditorSurface(element);
  if (editorSurface) return editorSurface;
  let wrapper = null;
  for (let ancestor = getParent(element), level = 0; ancestor && level < 3; ancestor = getParent(ancestor), level++) {
    if (ancestor.matches("body, form, main, dialog") || ancestor.querySelectorAll(FIELDS).length > 1) break;
    if (Number(ancestor.offsetHeight) > Number(element.offsetHeight) + 60 && element.localName !== "textarea") break;
    wrapper = ancestor;
  }
  return wrapper;
}

/**
 * Whether a click on `hit` is a click on `element`.
 * @param {Element | null} hit
 * @param {Element} element
 */
export function reachesElement(hit, element) {
  if (!hit) return false;
  if (isWithin(hit, element)) return true;
  const hitControl = findClosest(hit, CONTROLS);
  const isOwnLabel = findClosest(hit, "label")?.control === element;
  const isOwnButton = isOwnLabel && element.type === "radio" && hitControl?.matches("button"); // as a rating's star is
  if (hitControl && !isWithin(element, hitControl) && !isOwnButton) return false;
  if (isOwnLabel) return true;
  if (isWithin(hit, findEditorSurface(element))) return true;
  const wrapper = findFieldWrapper(element);
  return (
    !!wrapper &&
    isWithin(hit, wrapper) &&
    hit.getBoundingClientRect().height <= Number(wrapper.offsetHeight) + 8 &&
    !isToggleKind(getFieldKind(element))
  );
}

/**
 * Whether a control inside `element`, such as a row's Delete button, would receive the click instead.
 * @param {Element | null} hit
 * @param {Element} element
 */
function isIntercepted(hit, element) {
  const control = findClosest(hit, CONTROLS);
  return (
    !!control &&
    control !== element &&
    isWithin(control, element) &&
    !(acceptsText(control) || control.role === "textbox") &&
    getName(control) !== getName(element)
  );
}

/**
 * Returns the elements on which a click reaches `element`, the best first.
 * @param {Element} element
 * @returns {Element[]}
 */
export function listSurfaces(element) {
  const hasOwnSurface = isVisible(element) && hasArea(element);
  const child = !hasOwnSurface && isVisible(element) && [...element.children].find(hasArea);
  return compact([hasOwnSurface && element, findVisibleLabel(element), findFieldWrapper(element), child]);
}

/** @param {Element} element */
export const getSurface = (element) => listSurfaces(element)[0] ?? element;

/**
 * @param {Element} element
 * @param {Point | null | undefined} offset
 * @returns {Generator<Point>}
 */
function* iterateCandidatePoints(element, offset) {
  if (offset) {
    const { left, top } = element.getBoundingClientRect();
    yield [left + offset[0], top + offset[1]];
    return;
  }
  for (const surface of listSurfaces(element)) {
    for (const box of takeFirst(surface.getClientRects(), 4)) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
      if (width > 0 && height > 0) for (const [x, y] of SAMPLE_POINTS) yield [left + x * width, top + y * height];
    }
  }
}

/**
 * Returns a `point` at which a click reaches `element`, or else the first `hit` in its way. `offset` fixes the point.
 * @param {Element} element
 * @param {Point | null} [offset]
 * @returns {{ point: Point | null, hit: Element | null, hitPoint?: Point }}
 */
export function findClickPoint(element, offset) {
  let firstHit = null;
  let hitPoint;
  for (const point of iterateCandidatePoints(element, offset)) {
    if (!isInViewport(...point)) continue;
    const hit = getElementAtPoint(...point);
    if (reachesElement(hit, element) && (offset || !isIntercepted(hit, element))) return { point, hit };
    if (!firstHit) [firstHit, hitPoint] = [hit, point];
  }
  return { point: null, hit: firstHit, hitPoint };
}

/**
 * Returns the whole overlay that `hit` is part of, such as a banner and not its paragraph.
 * @param {Element | null} hit
 * @param {Element} element
 */
export function findCover(hit, element) {
  const modal = document.querySelector("dialog:modal");
  if (modal && !isWithin(element, modal)) return modal;
  if (!hit || isWithin(element, hit)) return null;
  let cover = hit;
  for (
    let ancestor = /** @type {Element | null} */ (hit);
    ancestor && !isWithin(element, ancestor);
    ancestor = getParent(ancestor)
  ) {
    if (ancestor.matches(DIALOGS)) return ancestor;
    if (getComputedStyle(ancestor).position !== "static") cover = ancestor;
  }
  const dialog = listOpenDialogs().findLast((candidate) => !isWithin(element, candidate));
  return dialog && (isWithin(dialog, cover) || !readInlineText(cover, 10)) ? dialog : cover;
}

/**
 * Returns what covers `element` at the current scroll position, if anything does.
 * @param {Element} element
 */
export function findCoverInViewport(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  /** @type {Point} */
  const center = [x + width / 2, y + height / 2];
  if (width < 2 || !isInViewport(...center)) return null;
  const hit = getElementAtPoint(...center);
  if (reachesElement(hit, element)) return null;
  const isBeneath =
    getRoot(element)
      .elementsFromPoint(...center)
      .includes(element) || document.querySelector("dialog:modal");
  return isBeneath && !findClickPoint(element).point ? findCover(hit, element) : null;
}

/**
 * Returns the running animations that move or resize `element`.
 * @param {Element} element
 */
export function listLayoutAnimations(element) {
  return listRunningAnimations(3000).filter((animation) => {
    const effect = getKeyframeEffect(animation);
    if (effect.pseudoElement || !isWithin(element, effect.target)) return false;
    return effect.getKeyframes().some((keyframe) => LAYOUT_PROPERTY.test(Object.keys(keyframe).join()));
  });
}
