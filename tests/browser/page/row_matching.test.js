import assert from "node:assert/strict";
import { test } from "node:test";
import { matchesRowTexts } from "../../../browser/page/src/probe/elements/row_matching.js";

const TEXTS = ["Ada", "Grace", "Open"];
const CELLS = [
  { column: "From ▲", texts: ["Ada"] },
  { column: "To", texts: ["Grace"] },
  { column: "Status (3)", texts: ["Open"] },
];
const matchesRow = (patterns, columns = []) => matchesRowTexts(TEXTS, patterns, columns, () => CELLS);

test("a row does not match if a pattern matches none of its texts", () => {
  assert.ok(!matchesRow([/^Ada$/, /^Closed$/]));
});

test("without columns, the patterns must match in order", () => {
  assert.ok(matchesRow([/^Ada$/, /^Open$/]));
  assert.ok(!matchesRow([/^Open$/, /^Ada$/]));
});

test("with columns, each pattern must match in its column, in any order", () => {
  assert.ok(matchesRow([/^Open$/, /^Ada$/], ["Status", "From"]));
  assert.ok(!matchesRow([/^Grace$/], ["From"]));
});

test("a pattern whose column no longer exists may match anywhere", () => {
  assert.ok(matchesRow([/^Grace$/], ["Recipient"]));
});
