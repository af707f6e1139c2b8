// The roles and CSS selectors by which the probe classifies elements.

import { splitWords } from "../base/text.js";

/** @type {Set<string | null | undefined>} */
export const CONTROL_ROLES = splitWords(`button link checkbox radio switch tab menuitem menuitemcheckbox
  menuitemradio option textbox searchbox combobox slider spinbutton treeitem`);
/** @type {Set<string | null>} */
export const LEAF_ROLES = splitWords("heading img progressbar meter");
/** @type {Set<string | null>} */
export const CONTAINER_ROLES = splitWords(`dialog alertdialog form navigation main banner contentinfo complementary
  region search menu menubar listbox tablist tabpanel tree toolbar radiogroup group table grid treegrid alert status
  tooltip`);

export const FIELDS =
  "input:not([type=hidden], [type=button], [type=submit], [type=reset], [type=image]), select, textarea";
export const CONTROLS = `a[href], button, input:not([type=hidden]), select, textarea, summary, [contenteditable],
  ${[...CONTROL_ROLES].map((role) => `[role=${role}]`)}`;
export const BUTTONS = "button, input[type=submit], input[type=button], [role=button], [role=tab], [role=menuitem]";
export const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
export const HEADINGS = "h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]";
export const LISTS = "ul, ol, tbody";
export const TABLES = "table, [role=table], [role=grid], [role=treegrid]";
export const ROWS = "tr, [role=row], li, [role=listitem], article";
export const CELLS = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
export const MAIN_REGIONS = "main, [role=main]";
export const NOTICES = "[role=alert], [role=status], [aria-live=assertive], output";
export const BUSY_INDICATORS =
  "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), [class*=spinner i], [class*=skeleton i], [data-testid*=skeleton i]";
