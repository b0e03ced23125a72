// Webcam gaze on one page. The camera is on only during a run; pausing, hiding the tab or a problem ends it.
import { openCamera } from "./camera";
import { type GazeHost, STATE } from "./host";
import { PROBLEMS, Problem, type ProblemName } from "./problems";
import { RemoteEstimator } from "./remote";
import { Setup } from "./setup";
import { SAVED, STOPPED } from "./storage";
import { type Checked, checkedNow, track } from "./tracking";
import { View } from "./view";

export class GazeSession {
  private view = new View(
    () => this.stop(),
    (isCovered) => this.host.cover(isCovered),
  );
  private life = new AbortController();
  private run?: AbortController;
  private estimator?: RemoteEstimator;
  private checked?: Checked;
  private state: number = STATE.off;
  private resumesWhenShown = false;

  constructor(private host: GazeHost) {
    document.addEventListener("visibilitychange", () => this.onVisibility(), { signal: this.life.signal });
    if (host.store.get(STOPPED)) this.stop();
    else this.start();
  }

  /** Tells the host the camera's state, as a new visit needs. */
  restate(): void {
    this.host.camera(performance.now(), this.state, this.checked?.errorPx ?? 0);
  }

  close(): void {
    this.release();
    this.life.abort();
    this.view.remove();
  }

  private async start(): Promise<void> {
    this.endRun(STATE.paused);
    this.host.store.set(STOPPED);
    this.resumesWhenShown = document.hidden;
    if (document.hidden) return;
    const run = new AbortController();
    this.run = run;
    try {
      await this.follow(run);
    } catch (error) {
      if (this.run !== run) return;
      const cause = run.signal.aborted ? run.signal.reason : error;
      const problem = cause instanceof Problem ? cause : new Problem("unsupported");
      const wasChecked = !!this.checked;
      this.endRun(STATE.off);
      this.checked = undefined;
      // Loading the model takes seconds, so one that works is kept.
      if (problem !== cause || !wasChecked) this.release();
      this.view.indicate("off", `${problem.message} The rest of ReadSense goes on without the camera.`, {
        [problem.remedy]: () => this.start(),
        Dismiss: () => this.stop(),
      });
    }
  }

  private async follow(run: AbortController): Promise<void> {
    this.view.indicate("waiting", "Starting the camera…", { Stop: () => this.stop() });
    this.estimator ??= new RemoteEstimator(this.host.builtUrl);
    const { estimator } = this;
    const [camera] = await Promise.all([openCamera(estimator, run), estimator.loaded]);
    run.signal.throwIfAborted();
    this.checked ??= checkedNow(await new Setup(this.host, this.view, camera, estimator).run(), camera);
    this.view.closeDialog();

    const buttons = {
      Pause: () => this.pause(),
      Stop: () => this.stop(),
      Recalibrate: () => this.recalibrate(),
    };
    const onState = (state: number, problem?: ProblemName) => {
      this.enter(state);
      this.view.indicate(problem ? "waiting" : "on", problem ? PROBLEMS[problem] : "Camera on", buttons);
    };
    await track(camera, this.checked, this.host, onState, run.signal);
  }

  private pause(): void {
    this.endRun(STATE.paused);
    this.view.indicate("off", "Camera paused", { Resume: () => this.start(), Stop: () => this.stop() });
  }

  /** The camera stays off, on later pages too, until the reader starts it. */
  private stop(): void {
    this.release();
    this.host.store.set(STOPPED, "1");
    this.view.indicate("off", "Camera off", { "Start camera": () => this.start() });
  }

  private recalibrate(): void {
    this.host.store.set(SAVED);
    this.checked = undefined;
    this.start();
  }

  private onVisibility(): void {
    if (document.hidden && this.run) {
      this.pause();
      this.resumesWhenShown = true;
    } else if (!document.hidden && this.resumesWhenShown) this.start();
  }

  private endRun(state: number): void {
    this.run?.abort();
    this.run = undefined;
    this.view.closeDialog();
    this.enter(state);
  }

  private release(): void {
    this.endRun(STATE.off);
    this.estimator?.close();
    this.estimator = this.checked = undefined;
    this.resumesWhenShown = false;
  }

  private enter(state: number): void {
    if (state === this.state) return;
    this.state = state;
    this.restate();
  }
}
