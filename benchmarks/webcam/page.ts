// The benchmark's page: both estimators behind one interface, and a live run of ours.
import { openCamera } from "../../tracker_js/gaze/camera";
import type { Point } from "../../tracker_js/gaze/estimator/algebra";
import { RemoteEstimator } from "../../tracker_js/gaze/remote";

interface Tracker {
  /** Learns from the frame when given a target, and else estimates. */
  see(frame: HTMLCanvasElement, target?: Point): Promise<Point | undefined>;
  calibrate(cameraPx: Point): Promise<unknown>;
}
type Frame = { url: string; target: Point; calibration: boolean };

// Both face models follow a face from frame to frame, so each still is first shown twice, as video would.
const SETTLING_FRAMES = 2;
let estimator: RemoteEstimator;
const longTasksMs: number[] = [];
new PerformanceObserver((list) =>
  longTasksMs.push(...list.getEntries().map((task) => task.duration)),
).observe({
  type: "longtask",
});

async function ours(builtUrl: string): Promise<Tracker> {
  estimator = new RemoteEstimator(new URL(builtUrl));
  await estimator.loaded;
  return {
    async see(frame, target) {
      const { gaze } = await estimator.call("read", await createImageBitmap(frame), target);
      return Array.isArray(gaze) ? gaze : undefined;
    },
    calibrate: (cameraPx) => estimator.call("calibrate", cameraPx),
  };
}

async function peer(): Promise<Tracker> {
  const webgazer = Reflect.get(window, "webgazer");
  webgazer.applyKalmanFilter(false); // Smoothing across unrelated stills would only harm it.
  const [regression] = webgazer.getRegression();
  return {
    async see(frame, target) {
      const eyes = await webgazer.getTracker().getEyePatches(frame, frame, frame.width, frame.height);
      if (!eyes) return;
      if (target) return void regression.addData(eyes, target, "click");
      const point = regression.predict(eyes);
      return point ? [point.x, point.y] : undefined;
    },
    calibrate: async () => {},
  };
}

/** The estimate for each frame that is not for calibration; null where there is none. */
async function estimate(frames: Frame[], cameraPx: Point, builtUrl?: string): Promise<(Point | null)[]> {
  const tracker = await (builtUrl ? ours(builtUrl) : peer());
  async function show(url: string, target?: Point) {
    const picture = await createImageBitmap(await (await fetch(url)).blob());
    const { width, height } = picture;
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d", { willReadFrequently: true })?.drawImage(picture, 0, 0);
    for (let i = 0; i < SETTLING_FRAMES; i++) await tracker.see(canvas);
    return (await tracker.see(canvas, target)) ?? null;
  }
  for (const { url, target, calibration } of frames) if (calibration) await show(url, target);
  await tracker.calibrate(cameraPx);
  const points = [];
  for (const { url, calibration } of frames) if (!calibration) points.push(await show(url));
  return points;
}

/** Gaze points a second from the camera, after `estimate` has calibrated ours. */
async function live(durationMs: number) {
  const run = new AbortController();
  const camera = await openCamera(estimator, run);
  await camera.read();
  const startMs = performance.now();
  let points = 0;
  while (performance.now() - startMs < durationMs) if (Array.isArray((await camera.read()).gaze)) points++;
  const fps = (1000 * points) / (performance.now() - startMs);
  run.abort();
  return { fps, longTasksMs };
}

Object.assign(window, { estimate, live });
