// The core, served at /tracker.js. It records only once the panel module, which asks for consent, says so.
import { attempt, ignore } from "../guard";
import { createRecorder } from "../recorder";
import { loadModule } from "../tag";

const STARTED = Symbol.for("readsense");

attempt(() => {
  const { src, dataset: data } = document.currentScript as HTMLScriptElement;
  if (STARTED in window) return;
  Object.defineProperty(window, STARTED, {});

  const tag = { server: new URL(src).origin, course: data.course ?? "", data };
  loadModule<typeof import("./panel.module")>(tag, "panel")
    .then((panel) => panel.start(tag, createRecorder))
    .catch(ignore);
});
