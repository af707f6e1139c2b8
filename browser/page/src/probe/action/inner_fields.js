// Moves an action from a grid cell or a wrapper to the field inside it, and its value back out.

import { withCaches } from "../base/aria.js";
import { findClosest, getFocusedElement, isVisible } from "../base/dom.js";
import { valueReaders } from "../base/element_sets.js";
import { readInlineText } from "../base/visible_text.js";
import { acceptsText } from "../elements/field_values.js";
import { findClickPoint } from "../elements/hit_test.js";
import { computeIdentity } from "../elements/identity.js";
import { CELLS } from "../elements/selectors.js";
import { findInnerField } from "../widgets/classification.js";
import { readShownValue } from "../widgets/values.js";
import { requireAction } from "./context.js";
import { buildInputPlan } from "./fields.js";
import { waitForGestureWork } from "./settle.js";
import { beginGesture } from "./widget_gestures.js";

/** @import { ProbeApi } from "../../protocol.js" */

/**
 * Returns a function that finds `cell` again after the grid has rendered it anew.
 * @param {Element} cell
 * @returns {() => Element | undefined}
 */
function trackCell(cell) {
  const row = cell.parentElement ?? cell;
  const body = row.parentElement ?? row;
  const [rowIndex, cellIndex] = [[...body.children].indexOf(row), [...row.children].indexOf(cell)];
  return () => (cell.isConnected ? cell : (row.isConnected ? row : body.children[rowIndex])?.children[cellIndex]);
}

/** @type {ProbeApi["enterInnerField"]} */
export const enterInnerField = async (options, skipsTimers) => {
  const { action, element } = requireAction();
  action.outer ??= { element, find: trackCell(element), initialFocus: getFocusedElement() };
  const { find, initialFocus } = action.outer;
  await waitForGestureWork(action, { skipsTimers });
  return withCaches(() => {
    const outer = find();
    const focused = getFocusedElement();
    const isPopupEditor = focused && focused !== initialFocus && acceptsText(focused) && !findClosest(focused, CELLS);
    const field = (outer && findInnerField(outer)) ?? (isPopupEditor ? focused : null);
    beginGesture(field ? null : element);
    if (!field) return null;
    Object.assign(action, { element: field, identity: computeIdentity(field) });
    return { ...buildInputPlan(field, options), point: findClickPoint(field).point ?? undefined };
  });
};

/** @type {ProbeApi["isInnerFieldOpen"]} */
export const isInnerFieldOpen = async (skipsTimers) => {
  const { action, element: field } = requireAction();
  await waitForGestureWork(action, { skipsTimers });
  if (action.outer) {
    const { element, find } = action.outer;
    valueReaders.set(element, () => {
      const outer = find();
      if (!outer?.isConnected) return null;
      const inner = findInnerField(outer);
      return inner ? readShownValue(inner) : readInlineText(outer, 100_000);
    });
  }
  beginGesture(null);
  return field.isConnected && isVisible(field);
};
