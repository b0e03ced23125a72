// How far gaze fell from targets that the model did not learn from, and what that means to a reader.
import { distance, mean, median, type Point, shifted, summarise } from "./estimator/algebra";

const LINE_PX = 25;
const GOOD_PX = 100;

export interface Check {
  target: Point;
  points: Point[];
}

export interface Alignment {
  /** Added to every gaze point. */
  offset: Point;
  errorPx: number;
}

/** The server's quality gate has the same limit: `max_error_px` in analytics/gaze/webcam/quality.py. */
export const maxErrorPx = (width: number, height: number) => Math.min(200, Math.hypot(width, height) / 8);

export const meanErrorPx = (checks: Check[], offset: Point = [0, 0]) =>
  mean(checks.map(({ target, points }) => mean(points.map((at) => distance(shifted(at, offset), target)))));

/** Each target is judged with the offset that the others give, so the error is not flattered. */
export function realign(checks: Check[]): Alignment {
  const offsetOf = (some: Check[]) =>
    summarise(
      some.map(({ target, points }) => shifted(target, summarise(points, median), -1)),
      mean,
    );
  const errors = checks.map((left) =>
    meanErrorPx([left], offsetOf(checks.filter((check) => check !== left))),
  );
  return { offset: offsetOf(checks), errorPx: mean(errors) };
}

/** Three dots measure only roughly, so a calibration is given up only when clearly worse than it was. */
export const stillHolds = (errorPx: number, validatedPx: number) =>
  errorPx <= Math.max(1.5 * GOOD_PX, 2 * validatedPx);

export function inPlainWords(errorPx: number, limitPx: number): [title: string, text: string] {
  const lines = Math.max(2, Math.round(errorPx / LINE_PX));
  const miss = `The camera is off by about ${lines} lines of text (${Math.round(errorPx)} pixels).`;
  if (errorPx > limitPx)
    return [
      "Too rough to use",
      `${miss} Gaze this rough is left out of results. Light from the front and a steady seat usually help.`,
    ];
  if (errorPx > GOOD_PX)
    return ["Fair accuracy", `${miss} It can tell parts of the page apart, but not lines.`];
  return ["Good accuracy", `${miss} It can tell paragraphs apart, but not words.`];
}
