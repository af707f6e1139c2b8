// The state of one action, from just before its input until the work that it caused has ended.

import { queryAll } from "../base/dom.js";
import { lastBackgroundMutationTime } from "../base/mutations.js";
import { computeIdentity } from "../elements/identity.js";
import { isCurrentOption, isSelected } from "../elements/selection.js";
import { FIELDS } from "../elements/selectors.js";

/** @import { CauseKind, WorkType } from "../../messages.js" */
/** @import { ActionOptions, ObstacleData, PickerEvent } from "../../protocol.js" */
/** @import { Point } from "../base/geometry.js" */
/** @import { Diff } from "./dom_diff.js" */

/**
 * The page as it was when the input arrived.
 * @typedef {object} Baseline
 * @property {Map<Element, unknown>} fieldValues
 * @property {Set<Element>} hiddenElements The outermost ones.
 * @property {boolean} hasAllHiddenElements Whether the search for them covered the whole page.
 * @property {Map<string, string | null> | null} storedItems
 * @property {Element | null} focusedElement
 * @property {string} selection
 * @property {string} scrollPosition
 */

/**
 * Something that the action waits for.
 * @typedef {object} Wait
 * @property {WorkType} type
 * @property {CauseKind} kind
 * @property {number} delay
 * @property {number} startTime
 * @property {number} deadline
 * @property {boolean} isSlow Whether a replay that skips timers skips it.
 * @property {((diff: Diff) => boolean) | null} isSatisfied Ends the wait early.
 */

/** @typedef {{ oldValue: string | null, kind: CauseKind }} ValueChange */

export class ActionContext {
  startTime = performance.now();
  /** Whether the page was still changing by itself. */
  wasPageLoading = performance.now() - lastBackgroundMutationTime < 1000;
  /** @type {Baseline | null} */
  baseline = null;
  /** @type {Baseline["storedItems"]} */
  storedItemsAfterInput = null;

  // Input
  /** @type {{ point: Point, offset?: Point | null } | null} */
  aim = null;
  /** @type {ObstacleData | null} Why the input guard stopped the input. */
  obstacle = null;
  hasPointerArrived = false;
  hasReachedElement = false;
  /** Whether the element had moved from under the pointer when the button was released. */
  hasSlipped = false;
  /** Whether input events are withheld from the page. */
  isMuted = false;
  hasUnmutedInputEvent = false;
  hasConsideredBlur = false;
  hasBlurredField = false;
  /** @type {number | null} The option of a select that the next key has to select. */
  pendingOptionIndex = null;

  // A widget's gestures
  /** @type {{ element: Element, text: string | null } | null} What the next press must reach, and its text until then. */
  part = null;
  hasMissedPart = false;
  /** Whether a form's submission is cancelled, since Enter is only meant to commit a value. */
  blocksSubmission = false;
  /** @type {{ element: Element, find: () => Element | undefined, initialFocus: Element | null } | null} */
  outer = null;
  /** @type {PickerEvent | null} */
  pickerEvent = null;

  // Work
  /** @type {Map<number | string | Element, Wait>} */
  waits = new Map();
  /** @type {Map<unknown, { delay: number, dueTime: number }>} The timers that are too long to wait for. */
  longTimers = new Map();
  /** @type {[string, number][]} */
  failedReads = [];
  hasDeferredWork = false;
  hasTimerFired = false;
  /** Whether a change or a request followed a timer. */
  isDelayed = false;
  hasReachedWorker = false;
  hasSocketReply = false;
  hasMinWaitElapsed = false;
  /** Until when a slow response may still be rendered. */
  renderDeadline = 0;

  // Changes, each with the state before its first mutation
  /** @type {Map<Node, { kind: CauseKind }>} */
  addedNodes = new Map();
  /** @type {Map<Node, { parent: Node, previousSibling: Node | null, kind: CauseKind }>} */
  removedNodes = new Map();
  /** @type {Map<Element, Map<string, ValueChange>>} */
  attributeChanges = new Map();
  /** @type {Map<Text, ValueChange>} */
  textChanges = new Map();
  /** @type {Map<Node | string, { effect: string, kind: CauseKind }>} By node, or by effect if it has no node. */
  sideEffects = new Map();
  /** @type {Map<Node, { count: number, lastTime: number }>} */
  unattributedChanges = new Map();
  /** @type {Set<Node>} */
  hoverChangedNodes = new Set();
  /** @type {WeakSet<Node>} */
  hoverAddedNodes = new WeakSet();
  /** @type {Element[]} */
  invalidFields = [];
  /** @type {Set<Node>} The nodes in which a completion text may appear. */
  completionCandidates = new Set();
  hasCompletionText = false;
  hasScrollCall = false;
  lastChangeTime = 0;

  /**
   * @param {ActionOptions} options
   * @param {Element | null} element
   */
  constructor(options, element) {
    this.id = options.id;
    this.kind = options.kind;
    this.element = element;
    this.identity = element && computeIdentity(element);
    this.wasSelected = !!element && isSelected(element);
    this.guardsInput = !!options.guards_input;
    this.omitsLines = !!options.omits_lines;
    this.completionTexts = options.completion_texts ?? [];
    this.checkedUrl = window === top ? options.checked_url : "";
    /** Whether a socket message expects no reply. */
    this.isOneWay = !!options.is_one_way || (this.kind === "click" && !!element && isCurrentOption(element));
    this.lockedValues = new Map(options.locks_fields ? queryAll(FIELDS).map((field) => [field, field.value]) : []);
    /** @type {Set<unknown> | null} The work ids of a commit's writes, until one has a response. */
    this.awaitedWriteIds = options.is_commit ? new Set() : null;
  }
}

/** @type {ActionContext | null} */
export let currentAction = null;

/** @param {ActionContext | null} action */
export function setCurrentAction(action) {
  currentAction = action;
}

/** Returns the current action and its element, for a call that the server makes only after `aimAtElement`. */
export function requireAction() {
  if (!currentAction?.element) throw new Error("No action on an element is in progress");
  return { action: currentAction, element: currentAction.element };
}
