// From an open camera to a checked calibration: seating, dots to follow, and the result.
import {
  type Alignment,
  type Check,
  inPlainWords,
  maxErrorPx,
  meanErrorPx,
  realign,
  stillHolds,
} from "./accuracy";
import type { Camera } from "./camera";
import { median, type Point, summarise } from "./estimator/algebra";
import type { GazeHost } from "./host";
import { frameProblem, PROBLEMS, seatingAdvice } from "./problems";
import type { RemoteEstimator } from "./remote";
import { load, type Saved, save } from "./saved";
import { SAVED } from "./storage";
import type { View } from "./view";

// Targets are shares of the window. Neighbours follow each other, so that the dot is easy to follow.
// biome-ignore format: one path a line
const TARGETS: Record<"calibration" | "validation" | "recheck", Point[]> = {
  calibration: [[0.5, 0.5], [0.05, 0.5], [0.05, 0.05], [0.5, 0.05], [0.95, 0.05], [0.95, 0.5], [0.95, 0.95], [0.5, 0.95], [0.05, 0.95]],
  validation: [[0.25, 0.3], [0.75, 0.3], [0.75, 0.7], [0.25, 0.7]],
  recheck: [[0.5, 0.3], [0.75, 0.7], [0.25, 0.7]],
};
const HEAD_TARGET: Point = [0.5, 0.4];
/** The dot glides for 300 ms; eyes and camera need the rest to catch up. */
const SETTLE_MS = 700;
const READ_CAPTION_MS = 1_500;
const LOOK_MS = 700;
const HEAD_MS = 3_000;
const MIN_FRAMES = 3;
const LOST_MS = 2_500;
const SEATED_MS = 500;

/** The face was lost at a dot. The message says why. */
class Interruption extends Error {}

export class Setup {
  constructor(
    private host: GazeHost,
    private view: View,
    private camera: Camera,
    private estimator: RemoteEstimator,
  ) {}

  async run(): Promise<Alignment> {
    let saved = load(this.host, this.camera.name);
    let note = "";
    for (;;) {
      try {
        await this.estimator.call("use", undefined);
        await this.seat(note, !saved);
        const alignment = await (saved ? this.recheck(saved) : this.calibrate());
        if (alignment) return alignment;
        note = saved ? "Your earlier calibration no longer fits." : "";
      } catch (error) {
        if (!(error instanceof Interruption)) throw error;
        note = `That was interrupted. ${error.message}`;
      }
      saved = undefined;
    }
  }

  /** Before a recheck it goes on by itself; before a calibration the reader says when. */
  private async seat(note: string, isCalibration: boolean): Promise<void> {
    let isStarted = !isCalibration;
    const task = isCalibration
      ? "Sit as you do when reading. Then follow a dot with your eyes for about 25 seconds."
      : "Follow the dot for a few seconds, to check your calibration.";
    const start = () => {
      isStarted = true;
    };
    this.view.card(
      "Set up webcam gaze",
      `${note} ${task}`,
      isCalibration ? { Start: start } : {},
      this.camera.video,
    );
    let seatedSinceMs = performance.now();
    for (;;) {
      const reading = await this.camera.read();
      const advice = seatingAdvice(reading);
      this.view.advise(advice ?? "You are well placed.", !advice);
      // Advice on where to sit can be ignored, but no face or no light cannot.
      if (frameProblem(reading)) seatedSinceMs = reading.atMs;
      if (isStarted && reading.atMs - seatedSinceMs > SEATED_MS) return;
    }
  }

  private async calibrate(): Promise<Alignment | undefined> {
    await this.follow(TARGETS.calibration, "Follow the dot with your eyes.", true);
    await this.follow(
      [HEAD_TARGET],
      "Keep your eyes on the dot, and slowly turn and nod your head.",
      true,
      HEAD_MS,
    );
    this.view.caption("Thank you. Now four more dots, to measure accuracy.");
    const calibration = await this.estimator.call("calibrate", [innerWidth / 2, 0]);
    const errorPx = meanErrorPx(await this.follow(TARGETS.validation));
    const limitPx = maxErrorPx(innerWidth, innerHeight);
    if (errorPx <= limitPx) save(this.host, this.camera.name, { calibration, errorPx });
    else this.host.store.set(SAVED);
    return (await this.accept(errorPx, limitPx)) ? { offset: [0, 0], errorPx } : undefined;
  }

  private async recheck({ calibration, errorPx: validatedPx }: Saved): Promise<Alignment | undefined> {
    await this.estimator.call("use", calibration);
    const alignment = realign(await this.follow(TARGETS.recheck, "A quick check: follow the dot."));
    const isUsable = alignment.errorPx <= maxErrorPx(innerWidth, innerHeight);
    if (isUsable && stillHolds(alignment.errorPx, validatedPx)) return alignment;
    this.host.store.set(SAVED);
  }

  /** Shows the result, with a ring that follows the reader's gaze, until they choose. */
  private async accept(errorPx: number, limitPx: number): Promise<boolean> {
    let isAccepted: boolean | undefined;
    const choose = (choice: boolean) => () => {
      isAccepted = choice;
    };
    const [title, text] = inPlainWords(errorPx, limitPx);
    const buttons: Record<string, () => void> =
      errorPx <= limitPx
        ? { "Start reading": choose(true), "Calibrate again": choose(false) }
        : { "Calibrate again": choose(false), "Go on anyway": choose(true) };
    this.view.card(title, `${text} Look around: the ring shows where it sees you looking.`, buttons);
    let recent: Point[] = [];
    while (isAccepted === undefined) {
      const { gaze } = await this.camera.read();
      if (!Array.isArray(gaze)) continue;
      recent = [...recent.slice(-4), gaze];
      this.view.ring(summarise(recent, median), errorPx);
    }
    return isAccepted;
  }

  private async follow(shares: Point[], caption = "", learns = false, lookMs = LOOK_MS): Promise<Check[]> {
    const checks: Check[] = [];
    for (const [across, down] of shares) {
      const target: Point = [across * innerWidth, down * innerHeight];
      const isCaptioned = caption && !checks.length;
      this.view.dot(target);
      this.view.caption(isCaptioned ? caption : "");
      const fromMs = performance.now() + (isCaptioned ? READ_CAPTION_MS : SETTLE_MS);
      while ((await this.camera.read()).atMs < fromMs);
      checks.push({ target, points: await this.look(fromMs + lookMs, learns ? target : undefined) });
    }
    return checks;
  }

  /** Gaze points until `untilMs`, or longer if too few frames showed the eyes. */
  private async look(untilMs: number, learnt?: Point): Promise<Point[]> {
    const points: Point[] = [];
    for (let frames = 0; ; ) {
      const reading = await this.camera.read(learnt);
      const problem = frameProblem(reading);
      if (!problem && reading.gaze !== "shut") frames++;
      if (Array.isArray(reading.gaze)) points.push(reading.gaze);
      if (reading.atMs > untilMs && frames >= MIN_FRAMES) return points;
      if (reading.atMs > untilMs + LOST_MS) throw new Interruption(PROBLEMS[problem ?? "no face"]);
    }
  }
}
