// Constants that browser/page_scripts.py defines in a closure around each bundle, and browser APIs that TypeScript's
// DOM library lacks or types too narrowly.

/** The random prefix of the event names by which the hooks and the probe communicate. */
declare const CHANNEL: string;
/** Probe only. Whether the browser has a window, in which a user can act. */
declare const HAS_WINDOW: boolean;
/** Whether the tab is in the user's own browser. Only in the hooks. */
declare const IS_OWN_BROWSER: boolean;
/** Probe only. The source and flags of each pattern in core/lexicon/page_patterns.py. */
declare const LEXICON_SOURCES: Record<import("./protocol.js").LexiconName, [string, string]>;

/** Probe only. Evaluates Playwright's role and name code. See browser/playwright_internals.py. */
declare function loadAria(): {
  getAriaRole(element: Element): string | null;
  getElementAccessibleNameText(element: Element, includeHidden: boolean): string;
  getElementAccessibleDescription(element: Element, includeHidden: boolean): string | { text: string };
  getElementAccessibleErrorMessage(element: Element): string;
  isElementHiddenForAria(element: Element): boolean;
  isElementInert(element: Element): boolean;
  getAriaChecked(element: Element): boolean | "mixed";
  getAriaSelected(element: Element): boolean;
  getAriaPressed(element: Element): boolean | "mixed";
  getAriaExpanded(element: Element): boolean | undefined;
  getAriaDisabled(element: Element): boolean;
  getReadonly(element: Element): boolean | "error";
  beginAriaCaches(): void;
  endAriaCaches(): void;
};

/** The CDP binding that delivers a report to browser/tab.py. */
declare var surefootReport: ((json: string) => void) | undefined;

interface Window {
  SyncManager?: { prototype: { register(tag: string): Promise<void> } };
}

interface PerformanceResourceTiming {
  readonly contentType: string;
}

/** Properties that only some element types have. The scripts read them without testing the type. */
interface Element {
  alt?: string;
  autocomplete?: string;
  checked?: boolean;
  readonly control?: HTMLElement | null;
  readonly dataset?: DOMStringMap;
  disabled?: boolean;
  draggable?: boolean;
  files?: FileList | null;
  readonly form?: HTMLFormElement | null;
  hash?: string;
  hidden?: boolean | "until-found";
  href?: string;
  innerText?: string;
  readonly isContentEditable?: boolean;
  readonly labels?: NodeListOf<HTMLLabelElement> | null;
  readonly list?: HTMLDataListElement | null;
  maxLength?: number;
  multiple?: boolean;
  name?: string;
  readonly offsetHeight?: number;
  readonly colSpan?: number;
  readonly editContext?: object | null;
  open?: boolean;
  readonly options?: HTMLCollectionOf<HTMLOptionElement>;
  pathname?: string;
  placeholder?: string;
  readonly selectedOptions?: HTMLCollectionOf<HTMLOptionElement>;
  src?: string;
  title?: string;
  type?: string;
  readonly validationMessage?: string;
  value?: string;
  readonly cells?: HTMLCollectionOf<HTMLTableCellElement>;
  select?(): void;
}
