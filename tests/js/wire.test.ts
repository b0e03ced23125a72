import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { encodeBatch, type Tables } from "../../tracker_js/wire";
import { COLUMNS, decode } from "./decode";

for (const file of readdirSync("tests/golden").filter((name) => name.endsWith(".json"))) {
  test(`the encoder writes the golden batch ${file} byte for byte`, () => {
    const given = JSON.parse(readFileSync(`tests/golden/${file}`, "utf8"));
    const tables = Object.assign([], given.tables);
    const written = encodeBatch(given.seq, given.start_ms, given.duration_ms, tables, given.strings);
    assert.deepEqual(Buffer.from(written), readFileSync(`tests/golden/${file.replace(".json", ".bin")}`));
  });
}

test("any batch reads back as it was written", () => {
  const value = fc.oneof(fc.integer({ min: -9, max: 9 }), fc.integer({ min: 1 - 2 ** 31, max: 2 ** 31 - 1 }));
  const table = (columns: number) =>
    fc
      .array(fc.tuple(fc.nat(60_000), ...Array(columns - 1).fill(value)), { maxLength: 12 })
      .map((rows) => rows.sort((a, b) => a[0] - b[0]));
  const batch = fc.tuple(
    fc.nat(20_000),
    fc.nat(14_400_000),
    fc.tuple(...COLUMNS.map(table)),
    fc.array(fc.string({ unit: "grapheme" })),
  );
  fc.assert(
    fc.property(batch, ([seq, startMs, all, strings]) => {
      const tables: Tables = [];
      for (const [kind, rows] of all.entries()) if (rows.length) tables[kind] = rows;
      const read = decode(encodeBatch(seq, startMs, 60_000, tables, strings));
      assert.deepEqual(read, { seq, startMs, durationMs: 60_000, tables, strings });
    }),
    { seed: 1 },
  );
});
