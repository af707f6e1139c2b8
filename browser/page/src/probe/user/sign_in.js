// Whether the latest input was part of a sign-in. What a page stores during one is saved.

import { sendReport } from "../base/channel.js";
import { findClosest, getEventTarget } from "../base/dom.js";
import { LEXICON } from "../base/lexicon.js";
import { getFieldKind, isSecretKind } from "../elements/field_values.js";
import { isPageInput } from "./control_banner.js";

/** @type {Element | null} */
let credentialField = null;
/** @type {boolean | null} */
let lastReportedState = null;

/**
 * Reports whether input belongs to a sign-in, when that changes.
 * @param {Event} event
 */
export function classifySignInInput(event) {
  const target = getEventTarget(event);
  if (!isPageInput(event) || !(target instanceof Element)) return;
  if (target.localName === "input" && isSecretKind(getFieldKind(target))) credentialField = target;
  const button = event.type === "click" ? findClosest(target, "button, a, [role=button], [type=submit]") : null;
  const isSignIn =
    !!credentialField?.checkVisibility() ||
    LEXICON.SIGN_IN_LABEL.test(button?.ariaLabel || button?.textContent || button?.value || "");
  if (isSignIn === lastReportedState) return;
  lastReportedState = isSignIn;
  sendReport({ t: "signInInput", isSignIn });
}
