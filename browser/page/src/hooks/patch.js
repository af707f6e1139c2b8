// Patching of built-ins. Each replacement is a proxy, which keeps the original's name, length and native source text.

import { apply, construct, defineProperty, getOwnPropertyDescriptor, Proxy } from "./intrinsics.js";

/**
 * The page may pass anything to a built-in, so arguments and results are untyped.
 * @typedef {any} PageValue
 */

/**
 * Replaces a method of `owner`, or its setter, with `hook`. Does nothing if this browser lacks it.
 * @template Owner
 * @param {Owner | undefined} owner
 * @param {string} name
 * @param {(original: Function, receiver: Owner, args: PageValue[]) => unknown} hook
 * @param {"value" | "set"} [slot]
 */
export function wrapMethod(owner, name, hook, slot = "value") {
  /** @type {PropertyDescriptor | undefined} */
  const descriptor = owner ? getOwnPropertyDescriptor(owner, name) : undefined;
  const original = descriptor?.[slot];
  if (!owner || !original) return;
  const handler = { __proto__: null, apply: hook };
  defineProperty(owner, name, { ...descriptor, [slot]: new Proxy(original, handler) });
}

/**
 * Calls `onCall` after each call of a method of `owner`, or of its setter.
 * @template Owner
 * @param {Owner | undefined} owner
 * @param {string} name
 * @param {(receiver: Owner, args: PageValue[], result: PageValue) => void} onCall
 * @param {"value" | "set"} [slot]
 */
export function observeMethod(owner, name, onCall, slot) {
  wrapMethod(
    owner,
    name,
    (original, receiver, args) => {
      const result = apply(original, receiver, args);
      onCall(receiver, args, result);
      return result;
    },
    slot,
  );
}

/**
 * Calls `onCreate` after each `new` of the global class `name`. `mapArguments` may replace the arguments.
 * @template {"MessageChannel" | "Worker" | "EventSource" | "XMLHttpRequest" | "WebSocket" | `${"Resize" | "Intersection"}Observer`} Name
 * @param {Name} name
 * @param {(instance: InstanceType<(typeof globalThis)[Name]>) => void} onCreate
 * @param {(args: PageValue[]) => PageValue[]} [mapArguments]
 */
export function observeConstructor(name, onCreate, mapArguments = (args) => args) {
  const globals = /** @type {Record<Name, Function>} */ (window);
  const original = globals[name];
  if (!original) return;
  const createInstance = (
    /** @type {Function} */ target,
    /** @type {PageValue[]} */ args,
    /** @type {Function} */ newTarget,
  ) => {
    const instance = construct(target, mapArguments(args), newTarget === globals[name] ? target : newTarget);
    onCreate(instance);
    return instance;
  };
  const handler = { __proto__: null, construct: createInstance };
  globals[name] = new Proxy(original, handler);
  original.prototype.constructor = globals[name];
}
