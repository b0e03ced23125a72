// Webcam gaze in the replay: the last few fixations, and how far the newest may be off.
import { between, type Recording } from "./recording";

const TRAIL_MS = 3000;
const BLUE = "#0072b2";

/** `pixel` is the length of one pixel of the viewer's screen. */
export function drawScanPath(
  pen: CanvasRenderingContext2D,
  recording: Recording,
  ms: number,
  pixel: number,
): void {
  const path = between(recording.fixations, ms - TRAIL_MS, ms);
  if (!path.length) return;
  const disc = (x: number, y: number, radius: number, opacity: number) => {
    pen.globalAlpha = opacity;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  };
  pen.save();
  pen.strokeStyle = pen.fillStyle = BLUE;
  pen.lineWidth = 1.5 * pixel;
  pen.globalAlpha = 0.5;
  pen.beginPath();
  for (const [, , x, y] of path) pen.lineTo(x, y);
  pen.stroke();
  // A disc's area shows how long the fixation lasted.
  for (const [startMs, durationMs, x, y] of path)
    disc(x, y, 0.4 * Math.sqrt(durationMs) * pixel, 0.8 - (0.6 * (ms - startMs)) / TRAIL_MS);
  const [, , x, y] = path[path.length - 1];
  disc(x, y, recording.gaze_error_px ?? 0, 0.1);
  pen.restore();
}
