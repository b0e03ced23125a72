// The replay's controls, templates/dashboards/visit.html.
import { embeddedJson } from "../live";
import { countUpTo, latest, type Recording } from "../replay/recording";
import { Screen } from "../replay/screen";

const panel = document.querySelector("[data-replay]") as HTMLElement;
const part = <Kind extends HTMLElement>(selector: string) => panel.querySelector(selector) as Kind;
const recording: Recording = JSON.parse(embeddedJson(panel));
const screen = new Screen(
  part<HTMLCanvasElement>("canvas").getContext("2d") as CanvasRenderingContext2D,
  recording,
);
const slider = part<HTMLInputElement>("[type=range]");

let nowMs = recording.timeline[0]?.[0] ?? 0;
let isPlaying = false;
let frameAtMs = 0;

const clock = (ms: number) =>
  `${Math.floor(ms / 60000)}:${String(Math.floor(ms / 1000) % 60).padStart(2, "0")}`;

function show(): void {
  const [, endMs, pattern, block] = latest(recording.timeline, nowMs) ?? [];
  const isOnScreen = nowMs <= endMs;
  screen.draw(nowMs, isOnScreen ? block : -1);
  slider.value = String(nowMs);
  slider.ariaValueText = clock(nowMs);
  part("output").textContent = `${clock(nowMs)} / ${clock(recording.duration_ms)}`;
  part("[data-pattern]").textContent = isOnScreen ? recording.pattern_labels[pattern] : "Not recorded";
  part("[data-play]").textContent = isPlaying ? "Pause" : "Play";
}

function advance(atMs: number): void {
  if (!isPlaying) return;
  nowMs += Math.min(Math.max(atMs - frameAtMs, 0), 200) * Number(part<HTMLSelectElement>("select").value);
  frameAtMs = atMs;
  // Time with the page hidden or unrecorded is skipped.
  const passed = countUpTo(recording.timeline, nowMs);
  if (nowMs > recording.timeline[passed - 1]?.[1])
    nowMs = recording.timeline[passed]?.[0] ?? recording.duration_ms;
  nowMs = Math.min(nowMs, recording.duration_ms);
  isPlaying = nowMs < recording.duration_ms;
  show();
  requestAnimationFrame(advance);
}

part("[data-play]").addEventListener("click", () => {
  isPlaying = !isPlaying;
  if (nowMs >= recording.duration_ms) nowMs = 0;
  frameAtMs = performance.now();
  show();
  requestAnimationFrame(advance);
});
slider.addEventListener("input", () => {
  nowMs = Number(slider.value);
  show();
});
new ResizeObserver(show).observe(part("canvas"));
