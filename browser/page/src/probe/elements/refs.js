// The element numbers that the server's refs stand for.

import { computeIdentity, computeSubject, matchesIdentity } from "./identity.js";
import { CONTROL_ROLES } from "./selectors.js";

/** @import { Identity } from "./identity.js" */

const MAX_ENTRY_COUNT = 100_000;
/** @type {Map<number, { reference: WeakRef<Element>, identity: Identity }>} */
const entriesByNumber = new Map();
/** @type {WeakMap<Element, number>} */
const numbersByElement = new WeakMap();
/** @type {FinalizationRegistry<number>} */
const finalizer = new FinalizationRegistry((number) => entriesByNumber.delete(number));
let lastNumber = 0;

/**
 * An element gets a new number when its identity changes, so that an old ref never resolves to another record.
 * @param {Element} element
 * @param {Identity} [identity]
 */
export function assignNumber(element, identity = computeIdentity(element)) {
  const knownNumber = numbersByElement.get(element) ?? 0;
  const entry = entriesByNumber.get(knownNumber);
  if (entry && matchesIdentity(element, entry.identity, identity)) return knownNumber;
  if (identity.role === "button" && !identity.rowTexts.length) identity.subject = computeSubject(element);
  entriesByNumber.set(++lastNumber, { reference: new WeakRef(element), identity });
  numbersByElement.set(element, lastNumber);
  finalizer.register(element, lastNumber);
  if (entriesByNumber.size > MAX_ENTRY_COUNT) entriesByNumber.delete(entriesByNumber.keys().next().value ?? 0);
  return lastNumber;
}

/**
 * Returns the element with `number` if it is still connected, whatever its identity is now.
 * @param {number} number
 */
export function getConnectedElement(number) {
  const element = entriesByNumber.get(number)?.reference.deref();
  return element?.isConnected ? element : null;
}

/**
 * Returns the element with `number`, or why there is none.
 * `allowsTextChange` applies to elements that are not controls.
 * @param {number} number
 * @param {{ allowsTextChange?: boolean }} [options]
 * @returns {{ element: Element, problem?: undefined } | { element?: undefined, problem: string }}
 */
export function resolveNumber(number, { allowsTextChange = false } = {}) {
  const entry = entriesByNumber.get(number);
  const element = getConnectedElement(number);
  if (!entry || !element) return { problem: "gone" };
  const identity = computeIdentity(element);
  if (allowsTextChange && !CONTROL_ROLES.has(identity.role)) identity.name = entry.identity.name;
  return matchesIdentity(element, entry.identity, identity) ? { element } : { problem: "changed" };
}
