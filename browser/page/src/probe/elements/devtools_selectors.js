// The selectors of a Chrome DevTools Recorder flow. They locate an element once, during the import, and are not stored.

import { withCaches } from "../base/aria.js";
import { getShadowRoot, queryAll } from "../base/dom.js";
import { startObserving } from "../base/mutations.js";
import { collapseWhitespace, compact, stripRequiredMark } from "../base/text.js";
import { getOptionLabel } from "./field_values.js";
import { getName } from "./names.js";
import { findClickTarget, getRole, isShown } from "./roles.js";
import { CONTROL_ROLES } from "./selectors.js";
import { describeElement } from "./target.js";

/** @import { ProbeApi } from "../../protocol.js" */

/** @type {Record<string, (query: string, scope: ParentNode) => (Node | null)[]>} */
const SELECTOR_ENGINES = {
  aria(query, scope) {
    const [, name, role] = query.match(/^(.*?)(?:\[role=["'](\w+)["']\])?$/s) ?? [];
    const matches = queryAll("*", scope).filter(
      (element) =>
        (!role || getRole(element) === role) &&
        (!name || getName(element) === stripRequiredMark(collapseWhitespace(name))),
    );
    const controls = matches.filter((element) => CONTROL_ROLES.has(getRole(element)));
    return controls.length && !role ? controls : matches;
  },
  xpath(query, scope) {
    const result = document.evaluate(query, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index));
  },
  text(query, scope) {
    const containsQuery = (/** @type {Element} */ element) => element.textContent.includes(query);
    return queryAll("*", scope).filter(
      (element) => containsQuery(element) && ![...element.children].some(containsQuery),
    );
  },
  pierce: (query, scope) => queryAll(query, scope),
  css: (query, scope) => [...scope.querySelectorAll(query)],
};

/** @param {string[]} chain */
function evaluateSelectorChain(chain) {
  /** @type {(Node | null)[]} */
  let nodes = [document];
  for (const selector of chain) {
    const [, engine = "css", query] = selector.match(/^(?:(aria|xpath|text|pierce)\/)?(.*)$/s) ?? [];
    try {
      nodes = /** @type {Element[]} */ (nodes).flatMap((scope) =>
        SELECTOR_ENGINES[engine](query, getShadowRoot(scope) ?? scope),
      );
    } catch {
      return []; // the selector is invalid
    }
  }
  return compact(nodes.filter((node) => node instanceof Element).map(findClickTarget)).filter(isShown);
}

/** @type {ProbeApi["findBySelectors"]} */
export const findBySelectors = (chains, optionValue) =>
  withCaches(() => {
    startObserving();
    for (const chain of chains) {
      const [element, ...others] = evaluateSelectorChain(chain);
      if (!element || others.length) continue;
      const option = [...(element.options ?? [])].find(({ value }) => value === optionValue);
      return { target: describeElement(element), option_label: option ? getOptionLabel(option) : null };
    }
    return null;
  });
