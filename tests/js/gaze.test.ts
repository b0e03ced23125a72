import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { inPlainWords, maxErrorPx, realign } from "../../tracker_js/gaze/accuracy";
import { Drift } from "../../tracker_js/gaze/drift";
import {
  axesFrom,
  distance,
  intoAxes,
  type Point,
  shifted,
  subtract,
  unit,
  type Vec3,
} from "../../tracker_js/gaze/estimator/algebra";
import {
  calibrate,
  gazePoint,
  type Observation,
  withinReach,
} from "../../tracker_js/gaze/estimator/calibration";
import { evaluate, fitRidge } from "../../tracker_js/gaze/estimator/ridge";
import { seatingAdvice } from "../../tracker_js/gaze/problems";
import { load, save } from "../../tracker_js/gaze/saved";
import { checkedNow, track } from "../../tracker_js/gaze/tracking";

const seeded = { seed: 1, numRuns: 60 };
const between = (min: number, max: number) => fc.double({ min, max, noNaN: true });
const CAMERA: Point = [960, 0];
const PX_PER_CM = 48;

/** An ideal head, whose eyes show exactly how they are turned. */
function looking([x, y]: Point, position: Vec3 = [0, 2, 56], yaw = 0, pitch = 0): Observation {
  const axes = axesFrom([Math.cos(yaw), 0, Math.sin(yaw)], [0, Math.cos(pitch), Math.sin(pitch)]);
  const onScreen: Vec3 = [(CAMERA[0] - x) / PX_PER_CM, y / PX_PER_CM, 0];
  const [right, down] = intoAxes(axes, unit(subtract(onScreen, position)));
  const eyes = { patches: [right, down], shape: [right, down], openingCm: 1, brightness: 200 };
  return { head: { position, axes }, eyes };
}

const grid = [100, 960, 1820].flatMap((x) => [50, 540, 1030].map((y): Point => [x, y]));
const blink: Observation = {
  ...looking([0, 0]),
  eyes: { patches: [9, 9], shape: [9, 9], openingCm: 0.1, brightness: 90 },
};
const calibration = calibrate(
  grid.map((target) => ({ target, frames: [looking(target), blink, looking(target), looking(target)] })),
  CAMERA,
);

test("a head that was calibrated still, with blinks, is followed wherever it moves", () => {
  const turn = between(-0.2, 0.2);
  const place = fc.tuple(between(-8, 8), between(-4, 8), between(45, 70));
  const target = fc.tuple(between(0, 1920), between(0, 1080));
  fc.assert(
    fc.property(target, place, turn, turn, (at, position, yaw, pitch) => {
      assert.ok(distance(gazePoint(calibration, looking(at, position, yaw, pitch)), at) < 5);
    }),
    seeded,
  );
});

test("a head turned away or far back is out of reach", () => {
  assert.ok(withinReach(calibration, looking(CAMERA, [4, 2, 62], 0.15).head));
  assert.ok(!withinReach(calibration, looking(CAMERA, [0, 2, 56], 0.6).head));
  assert.ok(!withinReach(calibration, looking(CAMERA, [0, 2, 90]).head));
});

test("ridge shrinks a slope as its formula says", () => {
  const [line] = fitRidge([[1], [3]], [[10, 14]], [1], 1);
  assert.ok(Math.abs(evaluate(line, [4]) - 14) < 1e-9);
});

test("a recheck removes a shift, but does not hide a wrong scale", () => {
  const targets: Point[] = [grid[0], grid[4], grid[6]];
  const moved = realign(targets.map((target) => ({ target, points: [shifted(target, [90, -40])] })));
  assert.deepEqual(moved, { offset: [-90, 40], errorPx: 0 });
  const frozen = realign(targets.map((target) => ({ target, points: [grid[4]] })));
  assert.ok(frozen.errorPx > maxErrorPx(1920, 1080));
});

function clickWhileLookingAt(drift: Drift, gaze: Point, atMs: number): Point {
  for (const agoMs of [200, 100, 0]) drift.correct(atMs - agoMs, gaze);
  drift.click(atMs, [500, 500]);
  return drift.correct(atMs, gaze);
}

test("clicks pull drifted gaze back, step by step", () => {
  const drift = new Drift({ offset: [0, 0], errorPx: 60 });
  const misses = [1, 2, 3, 4, 5, 6].map((s) =>
    distance(clickWhileLookingAt(drift, [500, 600], 1000 * s), [500, 500]),
  );
  assert.equal(misses[0], 75);
  assert.ok(misses[5] < 20 && !drift.isInDoubt);
});

test("clicks far from gaze move nothing, and three in a row ask for a check", () => {
  const drift = new Drift({ offset: [0, 0], errorPx: 60 });
  for (const s of [1, 2, 3]) {
    assert.ok(!drift.isInDoubt);
    assert.deepEqual(clickWhileLookingAt(drift, [1400, 100], 1000 * s), [1400, 100]);
  }
  assert.ok(drift.isInDoubt);
});

test("accuracy and seating are put in plain words", () => {
  assert.deepEqual(
    [75, 150, 201].map((px) => inPlainWords(px, 200)[0]),
    ["Good accuracy", "Fair accuracy", "Too rough to use"],
  );
  const advice = (at: Point, distanceCm: number) =>
    seatingAdvice({ brightness: 150, face: { at, distanceCm } });
  assert.equal(advice([0.5, 0.4], 55), undefined);
  assert.match(advice([0.5, 0.4], 100) ?? "", /closer/);
  assert.match(advice([0.1, 0.4], 55) ?? "", /your left/);
  assert.match(seatingAdvice({ brightness: 10 }) ?? "", /too dark/);
});

test("shut eyes give no point, and are a blink only if they open again soon", async () => {
  const screen = { width: 1920, height: 1080 };
  Object.assign(globalThis, {
    screen,
    screenX: 0,
    screenY: 0,
    innerWidth: 1920,
    devicePixelRatio: 1,
    addEventListener() {},
  });
  const frames = [..."oo---oo------------o"].map((eyes, i) => ({
    atMs: 50 * i,
    brightness: 150,
    face: { at: [0.5, 0.5], distanceCm: 55 },
    gaze: eyes === "o" ? [10, 20] : "shut",
  }));
  const camera = {
    name: "",
    read: async () => frames.shift() ?? Promise.reject(new Error("closed")),
  } as never;
  const [points, blinks]: unknown[][] = [[], []];
  const host = {
    gaze: (...row: unknown[]) => points.push(row),
    blink: (...row: unknown[]) => blinks.push(row),
  };
  const checked = checkedNow({ offset: [1, 2], errorPx: 50 }, camera);
  await assert.rejects(
    track(camera, checked, host, () => {}, new AbortController().signal),
    /closed/,
  );
  assert.deepEqual(
    points,
    [0, 50, 250, 300, 950].map((atMs) => [atMs, [11, 22]]),
  );
  assert.deepEqual(blinks, [[250, 150]]);
});

test("a saved calibration is used again only with the same camera and zoom", () => {
  Object.assign(globalThis, { screen: { width: 1920, height: 1080 }, devicePixelRatio: 1 });
  const host = { store: new Map() } as never;
  assert.equal(load(host, "Built-in"), undefined);
  save(host, "Built-in", { calibration, errorPx: 70 });
  assert.equal(load(host, "Built-in")?.errorPx, 70);
  assert.equal(load(host, "USB"), undefined);
  Object.assign(globalThis, { devicePixelRatio: 1.25 });
  assert.equal(load(host, "Built-in"), undefined);
});
