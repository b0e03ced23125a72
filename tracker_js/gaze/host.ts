// What gaze needs from the page that it runs in. Nothing else leaves it.
import type { Point } from "./estimator/algebra";

/** The states of the `camera` table in docs/wire-protocol.md. */
export const STATE = { off: 0, tracking: 1, noFace: 2, paused: 3 } as const;

/** Times are on the clock of `performance.now()`. */
export interface GazeHost {
  /** The address of static/built/ on the ReadSense server. */
  builtUrl: URL;
  /** Keeps text on this device, for this reader. With no value, `set` removes it. */
  store: { get(name: string): string | undefined; set(name: string, value?: string): void };
  gaze(atMs: number, point: Point): void;
  blink(endMs: number, durationMs: number): void;
  camera(atMs: number, state: number, errorPx: number): void;
  /** Set-up hides the page, so its time is not reading time. */
  cover(isCovered: boolean): void;
}
