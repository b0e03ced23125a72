// The calibration that is kept on the device for the next page.
import type { Calibration } from "./estimator/calibration";
import type { GazeHost } from "./host";
import { SAVED } from "./storage";

/** Raise this when the features or the fields of a calibration change. Readers then calibrate afresh. */
const VERSION = 1;
const MAX_AGE_MS = 30 * 86_400_000;

export interface Saved {
  calibration: Calibration;
  errorPx: number;
}

/** Another camera, screen, orientation or zoom spoils a calibration. */
export const equipment = (cameraName: string) =>
  [VERSION, cameraName, screen.width, screen.height, screen.orientation?.angle, devicePixelRatio].join();

export function save({ store }: GazeHost, cameraName: string, saved: Saved): void {
  store.set(SAVED, JSON.stringify({ ...saved, equipment: equipment(cameraName), savedAt: Date.now() }));
}

export function load({ store }: GazeHost, cameraName: string): Saved | undefined {
  try {
    const saved = JSON.parse(store.get(SAVED) ?? "");
    if (saved.equipment === equipment(cameraName) && Date.now() - saved.savedAt < MAX_AGE_MS) return saved;
  } catch {}
}
