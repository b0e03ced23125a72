// Knows who is reading and what they agreed to, and runs the recorder exactly while they agree.
import { backoffMs, isPassing, post } from "../delivery/http";
import type { Link } from "../delivery/outbox";
import { attempt, ignore, later, listen } from "../guard";
import type { Recorder } from "../recorder";
import type { Tag } from "../tag";
import { openStore, type Store } from "./storage";
import { forgetUnsent, loadUnsent, saveUnsent } from "./unsent";

/** See "Sessions" in docs/wire-protocol.md. */
export interface Session {
  token: string | null;
  reader: string | null;
  role: "student" | "anonymous" | "staff" | null;
  name: string | null;
  activity: boolean | null;
  gaze: boolean | null;
  course: { title: string; anonymous: boolean; gaze: boolean };
  notice: string[];
}

const TOKEN = "token";
/** Marks a refusal that the server does not know of: a stranger's, or a withdrawal that has not reached it yet. */
const declinedName = (reader: string | null): string => `declined:${reader ?? ""}`;

export class Consent {
  /** Absent until the server has answered. */
  session?: Session;
  readonly store: Store;
  /** If the page says who is reading, no token is stored and there is no signing out. */
  readonly isNamedByPage: boolean;
  /** A message is the reader who has withdrawn, or null to say that the session has changed. */
  private readonly otherTabs?: BroadcastChannel;
  /** Only the answer to the latest request counts. */
  private latestRequest = 0;
  private refusals = 0;

  constructor(
    readonly tag: Tag,
    readonly recorder: Recorder,
  ) {
    this.store = openStore(tag.course);
    this.isNamedByPage = !!(tag.data.token || tag.data.hostToken);
    this.otherTabs = attempt(() => new BroadcastChannel(`readsense:${tag.course}`));
    listen(this.otherTabs, "message", ({ data: reader }: MessageEvent<string | null>) => {
      if (!reader) this.refresh();
      else if (reader === this.session?.reader) this.adopt({ ...this.session, activity: false });
    });
    listen(window, "pagehide", () => {
      this.latestRequest++;
      recorder.stop();
    });
    // The reader may have changed, or changed their mind, while the page lay in the back-forward cache.
    listen(window, "pageshow", (event: PageTransitionEvent) => event.persisted && this.refresh());
  }

  /** Asks for the session until the server answers. */
  refresh(credentials = this.credentials(), failures = 0): void {
    const request = ++this.latestRequest;
    const retry = () =>
      later(
        () => request === this.latestRequest && this.refresh(credentials, failures + 1),
        backoffMs(failures + 1),
      );
    post<Session>(`${this.tag.server}/t/session`, { course: this.tag.course, ...credentials })
      .then((answer) => {
        if (request !== this.latestRequest) return;
        if (isPassing(answer.refused)) retry();
        else if (answer.refused) console.warn(`ReadSense: ${answer.detail}`);
        else if (answer.activity === false || !this.store.get(declinedName(answer.reader)))
          this.adopt(answer);
        else this.decline(answer).catch(ignore);
      })
      .catch(retry);
  }

  /** Agrees to recording, and says yes or no to webcam gaze. Rejects if the server did not take the choice. */
  async agree(gaze = this.session?.gaze ?? null): Promise<void> {
    await this.send(true, gaze);
    this.store.set(declinedName(null));
  }

  /** Takes effect at once, here and in other tabs. Rejects if the server has yet to learn of it. */
  async decline(session = this.session as Session): Promise<void> {
    this.store.set(declinedName(session.reader), "1");
    this.adopt({ ...session, activity: false, gaze: false });
    if (!session.token) return;
    this.otherTabs?.postMessage(session.reader);
    await this.send(false, false);
  }

  /** Resolves when the session is that of the token's holder. */
  async signIn(token: string): Promise<void> {
    this.adopt(await this.ask("session", { token }));
    this.otherTabs?.postMessage(null);
  }

  signOut(): void {
    const stranger = { token: null, reader: null, role: null, name: null, activity: null, gaze: null };
    this.adopt({ ...(this.session as Session), ...stranger });
    this.otherTabs?.postMessage(null);
  }

  /** A request made for the reader, who is shown the message of any error. */
  async ask<Answer>(path: string, body: object, options?: RequestInit): Promise<Answer> {
    const { server, course } = this.tag;
    const answer = await post<Answer>(`${server}/t/${path}`, { course, ...body }, options).catch(() => {
      throw new Error("ReadSense cannot be reached. Please try again in a moment.");
    });
    if (answer.refused) throw new Error(answer.detail);
    return answer;
  }

  private async send(activity: boolean, gaze: boolean | null): Promise<void> {
    const request = ++this.latestRequest;
    const session = await this.ask<Session>("consent", { token: this.session?.token, activity, gaze });
    if (request !== this.latestRequest) return;
    this.store.set(declinedName(session.reader));
    this.adopt(session);
    this.otherTabs?.postMessage(null);
  }

  private credentials(): object {
    const { token, hostToken } = this.tag.data;
    const held = this.session?.token ?? undefined;
    if (this.isNamedByPage) return held ? { token: held } : { token, host_token: hostToken };
    // Someone who has signed in but not yet chosen has nothing in the store.
    return { token: this.store.get(TOKEN) ?? (this.session?.activity === null ? held : undefined) };
  }

  private adopt(session: Session): void {
    const { token, reader, role, activity } = session;
    const isSameReader = reader === this.session?.reader;
    this.latestRequest++;
    this.session = session;
    if (!this.isNamedByPage) this.store.set(TOKEN, activity !== null || role === "staff" ? token : null);
    if (!isSameReader) this.recorder.stop();
    if (token && reader && activity && role !== "staff") {
      this.recorder.start(() => this.link(token, reader));
    } else {
      this.recorder.stop(true);
      if (reader) forgetUnsent(this.store, reader);
    }
    this.recorder.announce();
  }

  private link(token: string, reader: string): Link {
    const isCurrent = () => this.session?.reader === reader;
    return {
      token,
      leftovers: loadUnsent(this.store, reader),
      save: (label, batches) => saveUnsent(this.store, reader, label, batches),
      onRefused: () => {
        if (!isCurrent()) return;
        this.recorder.stop(true);
        later(() => this.refresh(), this.refusals++ && backoffMs(this.refusals));
      },
      onGazeRefused: () => {
        if (!this.session?.gaze || !isCurrent()) return;
        this.session = { ...this.session, gaze: false };
        this.recorder.announce();
      },
    };
  }
}
