// Communication with the probe, through events whose names start with CHANNEL, which the page cannot know.

import { CustomEvent, dispatch, FocusEvent, getEventDetail, parse, performance, stringify } from "./intrinsics.js";

/** @import { HookCommands, HookMessages, NodeEventName } from "../messages.js" */

/**
 * Passes `node`, which a JSON message cannot hold, to the probe.
 * @param {NodeEventName} eventName
 * @param {EventTarget} node
 */
export function sendNode(eventName, node) {
  const options = { __proto__: null, relatedTarget: node };
  dispatch(performance, new FocusEvent(CHANNEL + eventName, options));
}

/**
 * Sends a message. It is flat and has no prototype, so that the page cannot add a `toJSON` to it.
 * @template {keyof HookMessages} Type
 * @param {Type} type
 * @param {HookMessages[Type]} fields
 * @param {EventTarget} [node]
 */
export function sendMessage(type, fields, node) {
  if (node) sendNode("node", node);
  const options = { __proto__: null, detail: stringify({ __proto__: null, t: type, ...fields }) };
  dispatch(performance, new CustomEvent(`${CHANNEL}up`, options));
}

/**
 * Runs the command in `event`, and sends its result if it has one.
 * @param {HookCommands} commands
 * @param {Event} event
 */
export function runCommand(commands, event) {
  /** @type {{ name: keyof HookCommands, argument: never }} */
  const request = parse(getEventDetail(event));
  const value = commands[request.name](request.argument);
  if (value !== undefined) sendMessage("result", { value });
}
