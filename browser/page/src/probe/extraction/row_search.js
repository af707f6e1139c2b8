// Decides whether a page has a row with given texts, and whether its list may continue beyond what is rendered.

import { withCaches } from "../base/aria.js";
import { findClosest, getParent, isVisible, queryAll } from "../base/dom.js";
import { matchesRowTexts } from "../elements/row_matching.js";
import { readCells, readRowTexts } from "../elements/rows.js";
import { BUSY_INDICATORS, MAIN_REGIONS, ROWS, TABLES } from "../elements/selectors.js";
import { findCardRoot, listCards, listCardsWithin, listSimilarSiblings } from "./cards.js";
import { readPager, readScrollState } from "./pagers.js";
import { findBodyTable, readTable } from "./tables.js";
import { readOwnText } from "./values.js";

/** @import { ProbeApi } from "../../protocol.js" */

const PERIPHERY = "nav, header, footer, [role=navigation], [role=banner], [role=menu]";

/** Returns the page's tables, or else its largest list. */
function listLists() {
  const main = queryAll(MAIN_REGIONS).find(isVisible) ?? document.body;
  const tables = queryAll(TABLES, main).filter(isVisible).map(findBodyTable);
  if (tables.length)
    return tables.map((root) => ({
      root,
      records: readTable(root)
        .listRecords()
        .map(({ elements }) => elements[0]),
    }));
  const [card] = listCardsWithin(main, (element) => !findClosest(element, PERIPHERY));
  if (!card) return [];
  const { root, recordSelector } = findCardRoot(card);
  return [{ root, records: listCards(root, recordSelector) }];
}

/** @type {ProbeApi["inspectRows"]} */
export const inspectRows = (row, columns) =>
  withCaches(() => {
    const patterns = row.map((source) => new RegExp(`^(?:${source})$`, "i"));
    const isRepeated = (/** @type {Element} */ part) =>
      part.childElementCount > 1 && listSimilarSiblings(part).length > 1;
    const hasRow = queryAll("body *")
      .filter((element) => patterns[0].test(readOwnText(element)) && isVisible(element))
      .map((element) => findClosest(element, ROWS) ?? findClosest(getParent(element), isRepeated))
      .filter((candidate) => candidate !== null)
      .filter((candidate) => !findClosest(candidate, PERIPHERY) && (!columns.length || findClosest(candidate, TABLES)))
      .some((candidate) =>
        matchesRowTexts(readRowTexts(candidate, 40), patterns, columns, () => readCells(candidate, null)),
      );
    const lists = listLists().map(({ root, records }) => {
      const scroll = records.length ? readScrollState(root, records[0], records[records.length - 1]) : null;
      const declaredCount = Number(root.ariaRowCount ?? records[0]?.ariaSetSize ?? 0);
      return {
        pager: readPager(root, new Set(records), [], null, 0).pager,
        rendered_count: records.length,
        is_partial: !!(scroll?.hasRowsAbove || scroll?.hasRowsBelow) || declaredCount > records.length + 2,
        is_busy: !!findClosest(root, "[aria-busy=true]") || queryAll(BUSY_INDICATORS, root).some(isVisible),
      };
    });
    return { has_row: hasRow, lists };
  });
