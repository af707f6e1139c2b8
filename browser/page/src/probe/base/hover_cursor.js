// Finds the elements that get a pointer cursor only while they are hovered.

let knownRuleCount = -1;
let hoverSelector = "";

/** @param {CSSStyleSheet} sheet */
function listRules(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return []; // a sheet from another origin
  }
}

/**
 * @param {Iterable<CSSRule>} rules
 * @returns {Generator<string>}
 */
function* iterateHoverSelectors(rules) {
  for (const rule of rules) {
    if (!(rule instanceof CSSStyleRule)) {
      if (rule instanceof CSSGroupingRule) yield* iterateHoverSelectors(rule.cssRules);
    } else if (rule.selectorText.includes(":hover") && rule.style.cursor === "pointer") {
      const selectors = rule.selectorText.split(/,(?![^(]*\))/).filter((selector) => /[^\s(]:hover/.test(selector));
      yield* selectors.map((selector) => selector.replaceAll(":hover", ""));
    }
  }
}

/** Reads the style sheets again if they have gained or lost rules. */
export function updateHoverCursors() {
  const ruleLists = [...document.styleSheets].map(listRules);
  const ruleCount = ruleLists.reduce((count, rules) => count + rules.length, 0);
  if (ruleCount === knownRuleCount) return;
  knownRuleCount = ruleCount;
  const selectors = ruleLists.flatMap((rules) => [...iterateHoverSelectors(rules)]);
  hoverSelector = selectors.length ? `:is(${selectors})` : "";
}

/** @param {Element} element */
export const hasHoverCursor = (element) => !!hoverSelector && element.matches(hoverSelector);
