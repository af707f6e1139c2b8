// Communication with the hooks, in the page's world, and with the server.

/** @import { HookCommands, HookMessages } from "../../messages.js" */
/** @import { ProbeApi } from "../../protocol.js" */

/** @typedef {{ [Type in keyof HookMessages]?: (message: HookMessages[Type], node: Node | null) => void }} MessageHandlers */

/** @type {Node | null} */
let attachedNode = null;
/** @type {unknown} */
let hookResult;
/** @type {[unknown[], unknown][]} */
const prefetchedResults = [];

/**
 * Keeps `node` for the next message.
 * @param {Node} node
 */
export function attachNode(node) {
  attachedNode = node;
}

/**
 * @param {MessageHandlers} handlers
 * @param {string} json
 */
export function dispatchHookMessage(handlers, json) {
  const message = JSON.parse(json);
  const node = attachedNode;
  attachedNode = null;
  if (message.t === "result") hookResult = message.value;
  else handlers[/** @type {keyof HookMessages} */ (message.t)]?.(message, node);
}

/**
 * Runs a command in the hooks, synchronously. Returns undefined if this document has no hooks.
 * @template {keyof HookCommands} Name
 * @param {Name} name
 * @param {Parameters<HookCommands[Name]>[0]} [argument]
 * @returns {ReturnType<HookCommands[Name]> | undefined}
 */
export function callHook(name, argument) {
  hookResult = undefined;
  performance.dispatchEvent(new CustomEvent(`${CHANNEL}down`, { detail: JSON.stringify({ name, argument }) }));
  return /** @type {ReturnType<HookCommands[Name]> | undefined} */ (hookResult);
}

/** @returns {string[]} */
export const listPendingWork = () => callHook("listPendingWork")?.match(/.+/g) ?? [];

/** @param {unknown} value */
const serialize = (value) =>
  JSON.stringify(value, (_, part) => (typeof part === "string" ? part.toWellFormed() : part));

/**
 * Sends `report` to the server at once, so that it arrives even if the page then freezes or unloads.
 * @param {object} report
 */
export const sendReport = (report) => globalThis.surefootReport?.(serialize(report));

/**
 * Attaches to the current reply the result of a call that the server is about to make, which saves a round trip.
 * @template {keyof ProbeApi} Name
 * @param {Name} name
 * @param {Parameters<ProbeApi[Name]>} args
 * @param {Awaited<ReturnType<ProbeApi[Name]>>} result
 */
export function prefetchResult(name, args, result) {
  prefetchedResults.push([[name, ...args], result]);
}

/**
 * Runs `calls` in order, and returns the result of the last one, with the prefetched results, as JSON.
 * @param {ProbeApi} api
 * @param {[keyof ProbeApi, ...unknown[]][]} calls
 */
export async function runCalls(api, calls) {
  const results = calls.map(([name, ...args]) => Reflect.apply(api[name], undefined, args));
  return serialize([await results.at(-1), prefetchedResults.splice(0)]);
}
