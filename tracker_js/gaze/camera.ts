import type { Point } from "./estimator/algebra";
import type { Reading } from "./estimator/estimator";
import { cameraProblem, Problem } from "./problems";
import type { RemoteEstimator } from "./remote";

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
    unreadMs = captureTime ?? nowMs;
    wake();
    video.requestVideoFrameCallback(onFrame);
  };
  video.requestVideoFrameCallback(onFrame);
  video.srcObject = stream;
  video.onpause = () => video.play().catch(() => {}); // Browsers pause a video that is taken off the page.
  await video.play();

  async function read(target?: Point): Promise<TimedReading> {
    while (unreadMs === undefined && !run.signal.aborted) await new Promise<void>((done) => (wake = done));
    run.signal.throwIfAborted();
    const atMs = unreadMs as number;
    unreadMs = undefined;
    const reading = await estimator.call("read", await createImageBitmap(video), target);
    run.signal.throwIfAborted();
    return { ...reading, atMs };
  }
  return { video, name: track.label, read };
}
