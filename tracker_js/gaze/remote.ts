// The page's side of the estimator, which runs in a worker.
import type { Estimator } from "./estimator/estimator";

type Method = keyof Estimator;
export type Call = { id: number; method: Method; values: unknown[] };
export type Answer = { id: number; result?: unknown; error?: string };

export class RemoteEstimator {
  readonly loaded: Promise<void>;
  private worker: Worker;
  private waiting = new Map<number, (answer: Answer) => void>();
  private calls = 0;
  private isClosed = false;

  /** `builtUrl` is the address of static/built/ on the ReadSense server. */
  constructor(builtUrl: URL) {
    const script = new URL("tracker/gaze-worker.script.js", builtUrl);
    // A worker must share the page's origin. A blob does, and may then import from ours.
    const loader = new Blob([`importScripts(${JSON.stringify(script)})`], { type: "text/javascript" });
    this.worker = new Worker(script.origin === location.origin ? script : URL.createObjectURL(loader));
    this.worker.onmessage = ({ data }: MessageEvent<Answer>) => this.waiting.get(data.id)?.(data);
    this.worker.onerror = (event) => {
      event.preventDefault(); // Or it reaches the host page's error handlers.
      this.close();
    };
    this.loaded = this.call("load", new URL("face_mesh/", builtUrl).href);
  }

  call<M extends Method>(method: M, ...values: Parameters<Estimator[M]>) {
    return new Promise<Awaited<ReturnType<Estimator[M]>>>((resolve, reject) => {
      const id = this.calls++;
      this.waiting.set(id, ({ result, error }) => {
        this.waiting.delete(id);
        if (error) reject(new Error(error));
        else resolve(result as Awaited<ReturnType<Estimator[M]>>);
      });
      const frames = (values as unknown[]).filter((value) => value instanceof ImageBitmap);
      this.worker.postMessage({ id, method, values } satisfies Call, frames);
      if (this.isClosed) this.close();
    });
  }

  /** Calls that are waiting, and all later ones, fail. */
  close(): void {
    this.isClosed = true;
    this.worker.terminate();
    for (const [id, answer] of this.waiting) answer({ id, error: "The gaze worker has stopped." });
  }
}
