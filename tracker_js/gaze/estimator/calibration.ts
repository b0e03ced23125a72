// Regression learns only how the eyes turn in the head. Geometry carries that direction to the screen, so a
// head that has moved since calibration needs nothing new to be learned.
import {
  centroid,
  dot,
  intoAxes,
  mean,
  median,
  outOfAxes,
  type Point,
  subtract,
  unit,
  type Vec3,
} from "./algebra";
import type { Eyes } from "./eyes";
import { type Head, viewDirection } from "./head";
import { blend, columnMeans, evaluate, fitRidge, type Linear } from "./ridge";

/** CSS defines its pixel as an angle: 1/96 inch seen from 28 inches. Devices are scaled to come near it. */
const PX_PER_RADIAN = 96 * 28;
/** Eyes are shut below this share of their usual opening. */
const SHUT_SHARE = 0.6;
const MAX_FRAMES_PER_TARGET = 16;
// Faces differ in whether pixels or landmarks tell more, so a calibration tries all of these and blends them.
const PENALTIES = [0.0005, 0.005];
const SHAPE_WEIGHTS = [0.2, 0.6, 2];
const MAX_TURN_RAD = 0.4;
const MAX_DISTANCE_CHANGE = 0.3;

export interface Observation {
  head: Head;
  eyes: Eyes;
}

/** The frames taken while the reader looked at one target. */
export interface Look {
  target: Point;
  frames: Observation[];
}

/** Plain data, kept on the device. It holds no picture and no landmark. */
export interface Calibration {
  cameraPx: Point;
  pxPerCm: number;
  eyeInHead: Linear[];
  shutCm: number;
  view: Vec3;
  distanceCm: number;
}

type Screen = Pick<Calibration, "cameraPx" | "pxPerCm">;

const features = ({ head, eyes }: Observation) => [...eyes.patches, ...eyes.shape, ...viewDirection(head)];
const usualOpeningCm = (frames: Observation[]) => median(frames.map(({ eyes }) => eyes.openingCm));

/** `cameraPx` is where the camera sits, in the same pixels as the targets. */
export function calibrate(allLooks: Look[], cameraPx: Point): Calibration {
  const looks = allLooks.map(({ target, frames }) => ({ target, frames: usable(frames) }));
  const frames = looks.flatMap((look) => look.frames);
  const distanceCm = median(frames.map(({ head }) => head.position[2]));
  const screen = { cameraPx, pxPerCm: PX_PER_RADIAN / distanceCm };

  const fitters = SHAPE_WEIGHTS.flatMap((shapeWeight) => {
    const scales = featureScales(frames, shapeWeight);
    return PENALTIES.map((penalty) => (some: Look[]) => {
      const turns = some.flatMap((look) => look.frames.map(({ head }) => eyeTurn(screen, head, look.target)));
      const rows = some.flatMap((look) => look.frames.map(features));
      return fitRidge(rows, [turns.map(([x]) => x), turns.map(([, y]) => y)], scales, penalty);
    });
  });
  const errors = fitters.map((fit) => mean(looks.map((left) => missWithout(left, fit))));
  function missWithout(left: Look, fit: (some: Look[]) => Linear[]): number {
    const model = { ...screen, eyeInHead: fit(looks.filter((look) => look !== left)) };
    const [x, y] = left.target;
    return mean(
      left.frames.map((frame) => gazePoint(model, frame)).map((at) => Math.hypot(at[0] - x, at[1] - y)),
    );
  }

  return {
    ...screen,
    eyeInHead: blend(
      fitters.map((fit) => fit(looks)),
      // A few targets judge a model only roughly, so the best one counts most but not alone.
      errors.map((errorPx) => (errorPx + 1) ** -4),
    ),
    // Lids drop when looking down, so the narrowest look sets the limit.
    shutCm: SHUT_SHARE * Math.min(...looks.map((look) => usualOpeningCm(look.frames))),
    view: unit(centroid(frames.map(({ head }) => viewDirection(head)))),
    distanceCm,
  };
}

export function gazePoint(model: Screen & Pick<Calibration, "eyeInHead">, frame: Observation): Point {
  const row = features(frame);
  const [right, down] = model.eyeInHead.map((linear) => evaluate(linear, row));
  const ahead = Math.sqrt(Math.max(0.25, 1 - right ** 2 - down ** 2));
  const ray = outOfAxes(frame.head.axes, [right, down, -ahead]);
  const [x, y, z] = frame.head.position;
  const reach = z / Math.max(0.1, -ray[2]);
  // The camera faces the reader, so its x runs against the screen's.
  return [
    model.cameraPx[0] - (x + ray[0] * reach) * model.pxPerCm,
    model.cameraPx[1] + (y + ray[1] * reach) * model.pxPerCm,
  ];
}

/** Whether the head is near enough to its calibrated place for the eyes to look as they did. */
export const withinReach = ({ view, distanceCm }: Calibration, head: Head) =>
  dot(view, viewDirection(head)) > Math.cos(MAX_TURN_RAD) &&
  Math.abs(head.position[2] / distanceCm - 1) < MAX_DISTANCE_CHANGE;

function eyeTurn({ cameraPx, pxPerCm }: Screen, head: Head, [x, y]: Point): Vec3 {
  const onScreen: Vec3 = [(cameraPx[0] - x) / pxPerCm, (y - cameraPx[1]) / pxPerCm, 0];
  return intoAxes(head.axes, unit(subtract(onScreen, head.position)));
}

/** Without blinks, and thinned evenly to bound the time of fitting. */
function usable(frames: Observation[]): Observation[] {
  const shutCm = SHUT_SHARE * usualOpeningCm(frames);
  const open = frames.filter(({ eyes }) => eyes.openingCm >= Math.min(shutCm, usualOpeningCm(frames)));
  const count = Math.min(open.length, MAX_FRAMES_PER_TARGET);
  return Array.from({ length: count }, (_, i) => open[Math.floor((i * open.length) / count)]);
}

/** The view stays in radians, so it corrects the geometry only as far as the head moved while calibrating. */
function featureScales(frames: Observation[], shapeWeight: number): number[] {
  const group = (rows: number[][], weight: number) => {
    const centre = columnMeans(rows);
    const variance = mean(
      rows.map((row) => row.reduce((sum, value, j) => sum + (value - centre[j]) ** 2, 0)),
    );
    return centre.map(() => weight / Math.sqrt(variance + 1e-6));
  };
  const patches = frames.map(({ eyes }) => eyes.patches);
  const shapes = frames.map(({ eyes }) => eyes.shape);
  return [...group(patches, 1), ...group(shapes, shapeWeight), 1, 1, 1];
}
