// Runs a gaze session while the reader agrees and is recorded, and writes its rows into their visit.
import type { Consent } from "../consent/consent";
import { VISIBILITY } from "../wire";
import type { GazeHost } from "./host";
import { GazeSession } from "./session";
import { readerStore } from "./storage";

// Tables of docs/wire-protocol.md.
const GAZE = 11;
const BLINKS = 12;
const CAMERA = 13;

export class Follower {
  private host: GazeHost;
  private session?: GazeSession;
  private reader?: string | null;
  private isCovered = false;

  constructor(private consent: Consent) {
    const { recorder, tag } = consent;
    this.host = {
      builtUrl: new URL("/static/built/", tag.server),
      store: readerStore(consent),
      gaze: (atMs, point) => recorder.recording?.add(GAZE, [atMs, ...point]),
      blink: (endMs, durationMs) => recorder.recording?.add(BLINKS, [endMs, durationMs]),
      camera: (...row) => recorder.recording?.set(CAMERA, row),
      cover: (isCovered) => {
        this.isCovered = isCovered;
        recorder.recording?.set(VISIBILITY, [performance.now(), +!(isCovered || document.hidden)]);
      },
    };
  }

  review(isAgreed: boolean): void {
    const { recorder, session } = this.consent;
    const isWanted = isAgreed && !!recorder.recording;
    if (!isWanted || this.reader !== session?.reader) {
      this.session?.close();
      this.session = undefined;
    }
    this.reader = session?.reader;
    if (!isWanted) return;
    this.session ??= new GazeSession(this.host);
    // A new route is a new visit, which knows nothing yet.
    this.session.restate();
    this.host.cover(this.isCovered);
  }
}
