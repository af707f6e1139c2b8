// Facts about elements that the DOM does not record.

/** @type {WeakSet<Node>} */
export const clickListenerElements = new WeakSet();
/** @type {WeakSet<Node>} */
export const keyListenerElements = new WeakSet();
/** @type {WeakSet<Node>} */
export const wheelListenerElements = new WeakSet();
/**
 * Fields that have been password fields or have received a secret. A "show password" toggle does not remove one.
 * @type {WeakSet<Node>}
 */
export const passwordFields = new WeakSet();
/**
 * Fields that an action has set.
 * @type {WeakSet<Node>}
 */
export const editedFields = new WeakSet();
/**
 * Checkboxes and radio buttons that an action has clicked or filled.
 * @type {WeakSet<Node>}
 */
export const toggledFields = new WeakSet();
/**
 * Rows that have received trusted input.
 * @type {WeakSet<Node>}
 */
export const editedRows = new WeakSet();
/**
 * Elements that Surefoot has added to the page.
 * @type {WeakSet<Node>}
 */
export const injectedElements = new WeakSet();
/**
 * For each widget that a fill has set in several gestures, the function that reads its value.
 * @type {WeakMap<Node, () => string | null>}
 */
export const valueReaders = new WeakMap();
/**
 * The elements in which the widgets and code editors that fills have set draw their values. Each maps to whether the
 * page's comparison with the baseline includes it.
 * @type {Map<Element, boolean>}
 */
export const widgetFrames = new Map();
