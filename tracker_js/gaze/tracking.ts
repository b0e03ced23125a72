// Turns camera readings into gaze points, blinks and camera states while the student reads.
import type { Alignment } from "./accuracy";
import type { Camera } from "./camera";
import { Drift } from "./drift";
import type { GazeHost } from "./host";
import { STATE } from "./host";
import { frameProblem, Problem, type ProblemName } from "./problems";
import { equipment } from "./saved";

const MAX_BLINK_MS = 500;
/** A glance at notes or the keyboard deserves no message. */
const LOST_MS = 1_500;
const WINDOW_SLACK_PX = 40;
const CONTROLS = "a,button,input,select,summary,label,[role=button]";
const MAX_CONTROL_PX = 400;

/** A calibration as it was last checked, with the window and equipment that it was checked for. */
export interface Checked extends Alignment {
  window: number[];
  equipment: string;
}

const windowPlace = () => [screenX, screenY, innerWidth];

export const checkedNow = (alignment: Alignment, camera: Camera): Checked => ({
  ...alignment,
  window: windowPlace(),
  equipment: equipment(camera.name),
});

const hasChanged = (checked: Checked, camera: Camera) =>
  checked.equipment !== equipment(camera.name) ||
  windowPlace().some((value, i) => Math.abs(value - checked.window[i]) > WINDOW_SLACK_PX);

/** Runs until the camera closes, or throws a Problem when the calibration needs a check. */
export async function track(
  camera: Camera,
  checked: Checked,
  host: Pick<GazeHost, "gaze" | "blink">,
  onState: (state: number, problem?: ProblemName) => void,
  signal: AbortSignal,
): Promise<never> {
  const drift = new Drift(checked);
  const onClick = (event: MouseEvent) =>
    isDeliberate(event) && drift.click(event.timeStamp, [event.clientX, event.clientY]);
  addEventListener("click", onClick, { capture: true, passive: true, signal });

  let seenMs = performance.now();
  let shutMs: number | undefined;
  onState(STATE.tracking);
  for (;;) {
    const reading = await camera.read();
    if (hasChanged(checked, camera)) throw new Problem("window changed", "Check now");
    if (drift.isInDoubt) throw new Problem("drifted", "Check now");
    const { atMs, gaze } = reading;
    const problem = frameProblem(reading);
    if (problem) {
      shutMs = undefined;
      if (atMs - seenMs > LOST_MS) onState(STATE.noFace, problem);
      continue;
    }
    seenMs = atMs;
    onState(STATE.tracking);
    if (Array.isArray(gaze)) {
      if (shutMs && atMs - shutMs <= MAX_BLINK_MS) host.blink(atMs, atMs - shutMs);
      shutMs = undefined;
      host.gaze(atMs, drift.correct(atMs, gaze));
    } else shutMs ??= atMs;
  }
}

/** A real click on a small control. A key press that activates one has no `detail`. */
function isDeliberate(event: MouseEvent): boolean {
  const control = event.target instanceof Element && event.target.closest(CONTROLS);
  return event.isTrusted && event.detail > 0 && !!control && control.clientWidth < MAX_CONTROL_PX;
}
