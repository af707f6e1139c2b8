// Runs in each document of Surefoot's tabs in the user's own browser.
//
// A service worker or a shared worker also serves the user's tabs, so its requests cannot be guarded. Without their
// interfaces, a page works as it does in a browser that lacks them, and sends its own requests.

Reflect.deleteProperty(Navigator.prototype, "serviceWorker");
Reflect.deleteProperty(globalThis, "SharedWorker");
Reflect.deleteProperty(globalThis, "fetchLater");
