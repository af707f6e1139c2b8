import assert from "node:assert/strict";
import { test } from "node:test";
import {
  collapseWhitespace,
  compact,
  escapePattern,
  hashText,
  normalizeColumnHeading,
  stripRequiredMark,
  takeMatching,
} from "../../../browser/page/src/probe/base/text.js";
import vectors from "./text_vectors.json" with { type: "json" };

test("collapseWhitespace matches the vectors that Python shares", () => {
  for (const [input, expected] of vectors.collapse_whitespace) assert.equal(collapseWhitespace(input), expected);
});

test("collapseWhitespace removes zero-width spaces and icon glyphs", () => {
  assert.equal(collapseWhitespace("\uf0c7 Save\u200b"), "Save");
});

test("normalizeColumnHeading matches the vectors that Python shares", () => {
  for (const [input, expected] of vectors.normalize_column_heading)
    assert.equal(normalizeColumnHeading(input), expected);
});

test("stripRequiredMark removes a trailing asterisk unless it is the whole name", () => {
  assert.deepEqual(["Name *", "Name*", "*"].map(stripRequiredMark), ["Name", "Name", "*"]);
});

test("escapePattern returns a pattern that matches the text literally", () => {
  const pattern = new RegExp(`^${escapePattern("a.b (€5+)")}$`);
  assert.ok(pattern.test("a.b (€5+)"));
  assert.ok(!pattern.test("axb (€5+)"));
});

test("hashText ignores digits, and keeps the value that saved routines hold", () => {
  assert.equal(hashText("Load 20 more"), hashText("Load 5 more"));
  assert.equal(hashText("a"), "cmaa");
});

test("compact drops falsy and repeated items in order", () => {
  assert.deepEqual(compact(["b", "", "a", null, "b"]), ["b", "a"]);
});

test("takeMatching stops iterating after count matches", () => {
  const numbers = [1, 2, 3, 4, 5].values();
  assert.deepEqual(
    takeMatching(numbers, 2, (number) => number % 2 === 0),
    [2, 4],
  );
  assert.equal(numbers.next().value, 5);
});
