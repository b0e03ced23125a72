// Everything that can keep gaze from working, in the reader's words.
import type { Reading } from "./estimator/estimator";

const MIN_BRIGHTNESS = 45;

export const PROBLEMS = {
  refused:
    "The camera is blocked for this page. To use it, allow the camera in your browser's address bar. " +
    "If the reading is inside another page, open it in a new tab.",
  "no camera": "No camera was found. Connect one and try again.",
  busy: "The camera could not start. Another program may be using it.",
  unplugged: "The camera was disconnected or switched off.",
  insecure: "Browsers allow the camera only on secure (https) pages, and this page is not one.",
  unsupported:
    "The gaze model could not run here. It needs a recent browser with WebGL, and a page that lets it load.",
  slow: "This device is too slow for gaze tracking just now. Closing other tabs or plugging in may help.",
  "no face": "Your face is not in view. Sit in front of the camera, with nothing covering it.",
  dark: "It is too dark to see your eyes. Turn on a light in front of you, not behind you.",
  "out of reach": "You have moved a long way. Sit as you did before, or calibrate again.",
  drifted: "Gaze no longer matches where you click. A short check will fix it.",
  "window changed": "The window has changed. A short check will line gaze up again.",
};

export type ProblemName = keyof typeof PROBLEMS;

export class Problem extends Error {
  constructor(
    name: ProblemName,
    /** The label of the button that starts the camera again. */
    readonly remedy = "Try again",
  ) {
    super(PROBLEMS[name]);
  }
}

const CAMERA_ERRORS: Record<string, ProblemName> = {
  NotAllowedError: "refused",
  SecurityError: "refused",
  NotFoundError: "no camera",
  OverconstrainedError: "no camera",
};

export const cameraProblem = (error: Error) => new Problem(CAMERA_ERRORS[error.name] ?? "busy");

/** Why a frame gives no gaze, apart from a blink. */
export function frameProblem({ brightness, face, gaze }: Reading): ProblemName | undefined {
  if (brightness < MIN_BRIGHTNESS) return "dark";
  if (!face) return "no face";
  if (gaze === "out of reach") return gaze;
}

/** How to sit before calibrating, or nothing if all is well. */
export function seatingAdvice(reading: Reading): string | undefined {
  const problem = frameProblem(reading);
  if (problem || !reading.face) return PROBLEMS[problem ?? "no face"];
  const { at, distanceCm } = reading.face;
  if (distanceCm > 85) return "Move a little closer.";
  if (distanceCm < 25) return "Move a little further back.";
  // The preview is a mirror, so the frame's left is the reader's right.
  if (at[0] < 0.3) return "Move a little to your left.";
  if (at[0] > 0.7) return "Move a little to your right.";
  if (at[1] < 0.15) return "Tilt the camera up, or sit lower.";
  if (at[1] > 0.7) return "Tilt the camera down, or sit higher.";
}
