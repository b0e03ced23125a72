import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { createVisit } from "../../tracker_js/visit";
import { BLOCKS, LINES, MOUSE, SCROLL } from "../../tracker_js/wire";
import { decode } from "./decode";

const BEGAN_AT = 1_000;

function newVisit() {
  const sent: Uint8Array[] = [];
  const visit = createVisit(BEGAN_AT, (batch) => sent.push(batch));
  const intervals = () => sent.map(decode).map(({ startMs, durationMs }) => [startMs, startMs + durationMs]);
  return { visit, sent, intervals };
}

test("a still reader makes a heartbeat every ten seconds, with no gap between them", () => {
  const { visit, intervals } = newVisit();
  for (let ms = 2_000; ms <= 24_000; ms += 2_000) visit.seal(BEGAN_AT + ms);
  assert.deepEqual(intervals(), [
    [0, 10_000],
    [10_000, 20_000],
  ]);
});

test("no batch vouches for the time that the machine slept", () => {
  const { visit, intervals } = newVisit();
  visit.add(MOUSE, [BEGAN_AT + 700, 1, 1]);
  visit.add(MOUSE, [BEGAN_AT + 3_600_000, 2, 2]);
  visit.seal(BEGAN_AT + 3_601_000);
  assert.deepEqual(intervals(), [
    [0, 700],
    [3_600_000, 3_601_000],
  ]);
});

test("a state is sent when it changes, and again after a loss", () => {
  const { visit, sent } = newVisit();
  const scroll = (ms: number, frame: number, y: number) =>
    visit.set(SCROLL, [BEGAN_AT + ms, frame, 0, y], frame);
  scroll(1, 0, 50);
  scroll(2, 2, 50);
  scroll(3, 0, 50.2);
  visit.forget();
  scroll(4, 0, 50);
  visit.seal(BEGAN_AT + 5);
  assert.deepEqual(decode(sent[0]).tables[SCROLL], [
    [1, 0, 0, 50],
    [2, 2, 0, 50],
    [4, 0, 0, 50],
  ]);
});

test("the largest pages are cut into batches that the server takes", () => {
  const { visit, sent } = newVisit();
  for (let block = 0; block < 5_000; block++) {
    const [id, topic] = [`${block}`.padEnd(100, "語"), `${block}`.padEnd(100, "題")].map(visit.string);
    visit.add(BLOCKS, [BEGAN_AT, block, 0, 0, (block * 2_654_435_761) % 2 ** 31, 0, block, 0, id, topic]);
    for (let line = 0; block % 50 === 0 && line < 1_000; line++) {
      visit.add(LINES, [BEGAN_AT, block, (line * 997) % 1_900, line * 23, (line * 787) % 1_900, 19]);
    }
    visit.sealIfFull();
  }
  assert.ok(Math.max(...sent.map((batch) => batch.length)) <= 32 * 1024);
});

test("a visit is spent before the server's four hours", () => {
  const { visit } = newVisit();
  assert.deepEqual(
    [3, 3.95].map((hours) => visit.isSpent(BEGAN_AT + hours * 3_600_000)),
    [false, true],
  );
});

test("whatever the order of times, every sample is kept inside its batch, and batches never overlap", () => {
  const steps = fc.array(fc.tuple(fc.boolean(), fc.double({ min: 0, max: 60_000, noNaN: true })));
  fc.assert(
    fc.property(steps, (given) => {
      const { visit, sent } = newVisit();
      for (const [i, [isSample, time]] of given.entries()) {
        if (isSample) visit.add(MOUSE, [time, i, 0]);
        else visit.seal(time);
      }
      visit.seal(61_000);
      let endMs = 0;
      const kept = sent.map(decode).flatMap(({ seq, startMs, durationMs, tables }, i) => {
        const rows = tables[MOUSE] ?? [];
        assert.ok(seq === i && startMs >= endMs && rows.every(([t]) => t <= durationMs));
        endMs = startMs + durationMs;
        return rows.map(([, x]) => x);
      });
      assert.deepEqual(
        kept,
        given.flatMap(([isSample], i) => (isSample ? [i] : [])),
      );
    }),
    { seed: 1 },
  );
});
