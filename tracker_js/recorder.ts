// Keeps one visit going for each route, from start() to stop().
import { createOutbox, type Link, type Outbox } from "./delivery/outbox";
import { attempt, later, listen } from "./guard";
import type { LastRoute } from "./page/layout";
import { type Recording, startRecording } from "./recording";

export interface Recorder {
  /** The visit being recorded, if any. */
  recording?: Recording;
  /** Each is called when a visit begins or ends, when all state must be sent again, or when the session changes. */
  listeners: Set<() => void>;
  announce(): void;
  /** Does nothing if it has started already. */
  start(link: () => Link): void;
  /** What is unsent is still delivered, unless it is to be discarded. */
  stop(discard?: boolean): void;
}

const ROUTE_PATIENCE_MS = 4_000;

export function createRecorder(server: string, pageName: () => string): Recorder {
  const lastRoute: LastRoute = { patientUntil: 0 };
  let outbox: Outbox | undefined;

  function announce(): void {
    for (const listener of recorder.listeners) attempt(listener);
  }

  /** Ends a visit that is over, and begins one if one is due. */
  function review(): void {
    const { recording } = recorder;
    const page = pageName();
    if (recording) {
      if (recording.page !== page) lastRoute.patientUntil = performance.now() + ROUTE_PATIENCE_MS;
      else if (outbox && !recording.isSpent()) return;
      recording.stop();
    }
    // A tab that was opened in the background is no visit yet.
    recorder.recording =
      outbox && !document.hidden ? startRecording(outbox, page, lastRoute, review, announce) : undefined;
    announce();
  }

  const recorder: Recorder = {
    listeners: new Set(),
    announce,
    start(link) {
      outbox ??= createOutbox(server, link());
      review();
    },
    stop(discard) {
      const closing = outbox;
      outbox = undefined;
      if (discard) closing?.discard();
      review();
      closing?.flush();
    },
  };

  listen(window, "visibilitychange popstate", review);
  listen((window as { navigation?: EventTarget }).navigation, "currententrychange", () => later(review));
  return recorder;
}
