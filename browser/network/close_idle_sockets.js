// Runs in chrome://net-internals. Defines resetConnections(), which closes the context's idle sockets.

import("chrome://resources/js/cr.js").then(({ sendWithPromise }) => {
  globalThis.resetConnections = async () => {
    chrome.send("closeIdleSockets");
    // closeIdleSockets has no reply. This local lookup follows it on the same pipe to the network service.
    await sendWithPromise("hstsQuery", "localhost");
  };
});
