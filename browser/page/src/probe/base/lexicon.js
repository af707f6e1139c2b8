// The word lists of core/lexicon/page_patterns.py, which describes each.

/** @import { LexiconName } from "../../protocol.js" */

export const LEXICON = /** @type {Record<LexiconName, RegExp>} */ (
  Object.fromEntries(
    Object.entries(LEXICON_SOURCES).map(([name, [source, flags]]) => [name, new RegExp(source, flags)]),
  )
);
