// A user who acts in the window has control until they press the banner's button. The banner is in a closed shadow
// root that the page's world cannot reach, and only a trusted click on the button counts.

import { sendReport } from "../base/channel.js";
import { injectedElements } from "../base/element_sets.js";

/** @import { ProbeApi } from "../../protocol.js" */

const BAR_STYLE = `position:fixed; inset:auto 16px 16px auto; margin:0; max-width:60vw; display:flex; gap:12px;
  align-items:center; padding:10px 14px; border:0; border-radius:10px; background:#16324f; color:#fff; font:14px system-ui`;
const BUTTON_STYLE =
  "font:inherit; width:110px; height:32px; flex:none; border:0; border-radius:6px; background:#fff; color:#16324f; cursor:pointer";

/** @type {HTMLElement | null} */
let bannerHost = null;

/**
 * Whether `event` is trusted input that is not for the banner.
 * @param {Event} event
 */
export const isPageInput = (event) => event.isTrusted && !(bannerHost && event.composedPath().includes(bannerHost));

/**
 * Reports input with its time, from which the server decides whether it was its own or the user's.
 * @param {Event} event
 */
export function reportInput(event) {
  if (!isPageInput(event)) return;
  sendReport({
    t: "input",
    timestamp: Date.now() - (performance.now() - event.timeStamp),
    key: /** @type {KeyboardEvent} */ (event).key,
  });
}

/** @param {string} message */
function createBar(message) {
  const [bar, text, button] = ["div", "span", "button"].map((tag) => document.createElement(tag));
  bar.style.cssText = BAR_STYLE;
  bar.popover = "manual";
  text.textContent = message;
  button.style.cssText = BUTTON_STYLE;
  button.textContent = "Hand back";
  button.addEventListener("click", (event) => event.isTrusted && event.detail > 0 && sendReport({ t: "handback" }));
  bar.append(text, button);
  return bar;
}

/** @type {ProbeApi["showBanner"]} */
export const showBanner = (message) => {
  bannerHost?.remove();
  bannerHost = null;
  if (message === null || !document.documentElement) return;
  const host = document.createElement("surefoot-banner");
  const bar = createBar(message);
  host.attachShadow({ mode: "closed" }).append(bar);
  host.style.cssText = "all:initial !important";
  injectedElements.add(host);
  bannerHost = host;
  const keepAttached = () => {
    if (bannerHost !== host) {
      observer.disconnect();
    } else if (!host.isConnected) {
      document.documentElement.append(host);
      bar.showPopover();
    }
  };
  const observer = new MutationObserver(keepAttached);
  observer.observe(document.documentElement, { childList: true });
  keepAttached();
};
