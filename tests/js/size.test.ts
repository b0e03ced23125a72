import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

test("the built core is at most 8 KB gzipped", () => {
  const bytes = gzipSync(readFileSync("static/built/tracker/tracker.script.js"), { level: 9 }).length;
  assert.ok(bytes <= 8_000, `${bytes} bytes`);
});
