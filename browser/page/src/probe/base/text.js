// Pure helpers for strings and lists. tests/browser/page/text_vectors.json pins those that Python has too.

/**
 * Also removes zero-width spaces, and the private-use characters that icon fonts draw.
 * @param {string} text
 */
export const collapseWhitespace = (text) => text.replace(/[\s\u200b\ue000-\uf8ff\x85]+/g, " ").trim();

/** @param {string} text */
export const splitWords = (text) => new Set(text.split(/\s+/));

/** @param {string} text */
export const hasLetterOrDigit = (text) => /[\p{L}\p{N}]/u.test(text);

/**
 * Returns a column's heading without its sort mark or its count.
 * @param {string} heading
 */
export const normalizeColumnHeading = (heading) => heading.replace(/\(\p{Nd}+\)|[^\p{L}\p{N}]/gu, "");

/**
 * The asterisk of a required field becomes part of its name while a dialog hides the form.
 * @param {string} name
 */
export const stripRequiredMark = (name) => name.replace(/(?<=\S)\s*\*$/, "");

/** @param {string} text */
export const escapePattern = (text) => text.replace(/[^\w\s]/g, "\\$&");

/**
 * Returns a four-letter hash of `text`, which may be private. Digits are ignored.
 * @param {string} text
 */
export function hashText(text) {
  let hash = 7;
  for (const character of collapseWhitespace(text.slice(0, 300).replace(/\d/g, ""))) {
    hash = (hash * 31 + (character.codePointAt(0) ?? 0)) % 26 ** 4;
  }
  return [1, 26, 26 ** 2, 26 ** 3].map((unit) => String.fromCharCode(97 + (Math.floor(hash / unit) % 26))).join("");
}

/**
 * Returns the distinct truthy items, in order.
 * @template T
 * @param {(T | null | undefined | false | "" | 0)[]} items
 * @returns {T[]}
 */
export const compact = (items) => [...new Set(/** @type {T[]} */ (items.filter(Boolean)))];

/**
 * Returns the first `count` items that pass `test`, and iterates no further.
 * @template T
 * @param {Iterable<T>} items
 * @param {number} count
 * @param {(item: T) => unknown} test
 */
export function takeMatching(items, count, test) {
  /** @type {T[]} */
  const matches = [];
  for (const item of items) if (test(item) && matches.push(item) >= count) break;
  return matches;
}

/**
 * Returns the first `count` items of a DOM collection, without copying all of it.
 * @template T
 * @param {ArrayLike<T>} items
 * @param {number} count
 * @returns {T[]}
 */
export const takeFirst = (items, count) => Array.prototype.slice.call(items, 0, count);
