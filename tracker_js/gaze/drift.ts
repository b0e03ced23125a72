// People look at a control as they click it, so such clicks show how far gaze has drifted. Mouse movement
// is never used: gaze would only echo the cursor.
import type { Alignment } from "./accuracy";
import { distance, median, type Point, shifted, summarise } from "./estimator/algebra";

const LOOK_MS = 400;
const MIN_POINTS = 3;
/** One click is a noisy witness, so it closes only this share of the gap. */
const STEP = 0.25;
const NEAR_PX = 150;
const MISSES_TO_DOUBT = 3;

export class Drift {
  private recent: { atMs: number; point: Point }[] = [];
  private misses = 0;

  constructor(private alignment: Alignment) {}

  /** Several clicks in a row were too far from gaze to be drift. */
  get isInDoubt(): boolean {
    return this.misses >= MISSES_TO_DOUBT;
  }

  correct(atMs: number, point: Point): Point {
    this.recent = [...this.since(atMs), { atMs, point }];
    return shifted(point, this.alignment.offset);
  }

  click(atMs: number, target: Point): void {
    const points = this.since(atMs).map(({ point }) => point);
    if (points.length < MIN_POINTS) return;
    const gaze = shifted(summarise(points, median), this.alignment.offset);
    const isNear = distance(gaze, target) <= NEAR_PX + 2 * this.alignment.errorPx;
    this.misses = isNear ? 0 : this.misses + 1;
    if (isNear) this.alignment.offset = shifted(this.alignment.offset, shifted(target, gaze, -1), STEP);
  }

  private since(nowMs: number) {
    return this.recent.filter(({ atMs }) => nowMs - atMs <= LOOK_MS);
  }
}
