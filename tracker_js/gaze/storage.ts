// What gaze keeps on the device, apart for each reader.
import type { Consent } from "../consent/consent";
import type { GazeHost } from "./host";

export const SAVED = "gaze-calibration";
export const STOPPED = "gaze-stopped";
/** A withdrawal that has not reached the server yet. */
export const DECLINED = "gaze-declined";

export const readerStore = (consent: Consent): GazeHost["store"] => ({
  get: (name) => consent.store.get(`${name}:${consent.session?.reader}`),
  set: (name, value) => consent.store.set(`${name}:${consent.session?.reader}`, value),
});
