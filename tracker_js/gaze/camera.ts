import type { Point } from "./estimator/algebra";
import type { Reading } from "./estimator/estimator";
import { cameraProblem, Problem } from "./problems";
import type { RemoteEstimator } from "./remote";

const MIN_RATE_HZ = 5;
/** How long a camera may give no frame, or too few, before we give up on it. */
const PATIENCE_MS = 8_000;
/** The model is slow at first on any machine. */
const WARM_UP_READS = 5;

/** `atMs` is when the frame was taken, on the clock of `performance.now()`. */
export type TimedReading = Reading & { atMs: number };

export interface Camera {
  video: HTMLVideoElement;
  name: string;
  /** Reads the newest frame that has not been read. Frames that come meanwhile are skipped, never queued. */
  read(target?: Point): Promise<TimedReading>;
}

/** The camera is on until `run` is aborted, and a camera that fails aborts `run`. */
export async function openCamera(estimator: RemoteEstimator, run: AbortController): Promise<Camera> {
  if (!navigator.mediaDevices) throw new Problem("insecure");
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { width: 640, height: 480, frameRate: 30, facingMode: "user" } })
    .catch((error) => Promise.reject(cameraProblem(error)));
  const [track] = stream.getVideoTracks();
  let wake = () => {};
  const close = () => {
    track.stop();
    wake();
  };
  // The run may have ended while the browser was asking for permission.
  if (run.signal.aborted) close();
  run.signal.throwIfAborted();
  run.signal.addEventListener("abort", close);
  track.onended = () => run.abort(new Problem("unplugged"));

  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  let unreadMs: number | undefined;
  const onFrame: VideoFrameRequestCallback = (nowMs, { captureTime }) => {
    // Chromium may announce the first frame before it can be read.
    if (video.readyState >= video.HAVE_CURRENT_DATA) unreadMs = captureTime ?? nowMs;
    wake();
    video.requestVideoFrameCallback(onFrame);
  };
  video.requestVideoFrameCallback(onFrame);
  video.srcObject = stream;
  const play = () => video.play().catch(() => {});
  video.onpause = play; // Browsers pause a video that is taken off the page.
  play();

  let busyMs = 0;
  let reads = -WARM_UP_READS;
  function checkPace(tookMs: number): void {
    if (++reads > 0) busyMs += tookMs;
    if (busyMs < PATIENCE_MS) return;
    if ((1000 * reads) / busyMs < MIN_RATE_HZ) throw new Problem("slow");
    busyMs = reads = 0;
  }

  async function read(target?: Point): Promise<TimedReading> {
    const startMs = performance.now();
    const timer = setTimeout(() => run.abort(new Problem("busy")), PATIENCE_MS);
    while (unreadMs === undefined && !run.signal.aborted) await new Promise<void>((done) => (wake = done));
    clearTimeout(timer);
    run.signal.throwIfAborted();
    const atMs = unreadMs as number;
    unreadMs = undefined;
    const reading = await estimator.call("read", await createImageBitmap(video), target);
    run.signal.throwIfAborted();
    // One long stall is not a slow machine.
    checkPace(Math.min(performance.now() - startMs, PATIENCE_MS / 4));
    return { ...reading, atMs };
  }
  return { video, name: track.label, read };
}
