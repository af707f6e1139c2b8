// The card's side of the MCP Apps protocol: JSON-RPC with the host, through postMessage.

const pendingRequests = new Map();
let nextRequestId = 1;

const host = {
  /** By method, the handlers of the host's notifications. */
  handlers: {},

  sendNotification(method, params = {}) {
    parent.postMessage({ jsonrpc: "2.0", method, params }, "*");
  },

  sendRequest(method, params) {
    const [id, request] = [nextRequestId++, Promise.withResolvers()];
    pendingRequests.set(id, request);
    parent.postMessage({ jsonrpc: "2.0", id, method, params }, "*");
    return request.promise;
  },

  /** Returns the JSON that a card tool replies with. A reply that is an error is thrown, with `isRefusal`. */
  async callTool(name, parameters) {
    const result = await host.sendRequest("tools/call", { name, arguments: { key: CARD_KEY, ...parameters } });
    const { text } = result.content[0];
    if (result.isError) throw Object.assign(new Error(text.replace(/^error: /, "")), { isRefusal: true });
    return JSON.parse(text);
  },
};

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (data.method) {
    host.handlers[data.method]?.(data.params ?? {});
    if ("id" in data) parent.postMessage({ jsonrpc: "2.0", id: data.id, result: {} }, "*");
    return;
  }
  const request = pendingRequests.get(data.id);
  pendingRequests.delete(data.id);
  if (data.error) request?.reject(new Error(data.error.message));
  else request?.resolve(data.result);
});
