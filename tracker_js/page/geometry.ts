// Decides when to measure the page, and spreads the work so that the page never waits for us.
import { attempt, later, listen } from "../guard";
import type { Visit } from "../visit";
import { VIEWPORT } from "../wire";
import { createLayout, type LastRoute, LOOK, MEASURE, type Pointer, SEARCH } from "./layout";

/** Attributes that change what the blocks are. Any other can only move them. */
const MARKUP = /readsense|editable|^role/;
const SLICE_MS = 6;
const LOOK_DELAY_MS = 400;
const MEASURE_DELAY_MS = 100;
/** On a page that never stops changing, we rest this many times as long as we worked. */
const REST_FACTOR = 10;
/** How much of that rest can be put off, so that a burst of changes is followed closely. */
const REST_CREDIT_MS = 5_000;
const MAX_REST_MS = 1_000;

export function watchGeometry(
  visit: Visit,
  pointer: Pointer,
  lastRoute: LastRoute,
  /** Asked before each pass. */
  isWanted: () => boolean,
  signal: AbortSignal,
) {
  const { frames, pass } = createLayout(visit, pointer, lastRoute);
  let dueDepth = 0;
  let noticedAt = 0;
  let isBusy = false;
  let restUntil = -Infinity;

  function work(steps: Generator<void>): void {
    if (signal.aborted) return;
    const start = performance.now();
    let isDone = true;
    // Even after a fault, later passes must run.
    attempt(() => {
      frames.expire();
      while (isDone && !steps.next().done) isDone = performance.now() - start < SLICE_MS;
    });
    const restMs = (performance.now() - start) * REST_FACTOR;
    restUntil = Math.min(Math.max(restUntil, start - REST_CREDIT_MS) + restMs, start + MAX_REST_MS);
    isBusy = !isDone;
    if (isBusy) later(() => work(steps));
    else if (dueDepth) request(0);
  }

  function begin(): void {
    isBusy = isWanted();
    if (!isBusy) return;
    const steps = pass(dueDepth, noticedAt);
    dueDepth = 0;
    work(steps);
  }

  function request(depth: number): void {
    // What a pass finds has held since the latest change.
    if (depth > LOOK || !dueDepth) noticedAt = performance.now();
    dueDepth = Math.max(dueDepth, depth);
    if (isBusy) return;
    isBusy = true;
    later(begin, dueDepth > LOOK ? Math.max(MEASURE_DELAY_MS, restUntil - performance.now()) : LOOK_DELAY_MS);
  }

  function recordViewport(time: number): void {
    const { offsetLeft, offsetTop, width, height } = visualViewport as VisualViewport;
    visit.set(VIEWPORT, [
      time,
      innerWidth,
      innerHeight,
      offsetLeft,
      offsetTop,
      width,
      height,
      devicePixelRatio * 100,
    ]);
  }

  const remeasure = () => request(MEASURE);
  const mutations = new MutationObserver((records) =>
    request(
      records.some(({ attributeName }) => !attributeName || MARKUP.test(attributeName)) ? SEARCH : MEASURE,
    ),
  );
  mutations.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  listen(signal, "abort", () => mutations.disconnect());
  listen(document, "load animationend", remeasure, signal);
  listen(document.fonts, "loadingdone", remeasure, signal);
  listen(window, "resize", remeasure, signal);
  listen(visualViewport, "resize scroll", (event) => recordViewport(event.timeStamp), signal);
  listen(
    document,
    "transitionend",
    // Links and buttons fade their colours on every hover, which moves nothing.
    (event: TransitionEvent) => /color|shadow/.test(event.propertyName) || remeasure(),
    signal,
  );

  recordViewport(0);
  dueDepth = SEARCH;
  isBusy = true;
  later(begin);

  return {
    /** Also catches what no event announces, such as a style sheet that a script has edited. */
    look: () => request(lastRoute.patientUntil ? SEARCH : LOOK),

    scrolled(event: Event): void {
      frames.scrolled(event.target, event.timeStamp);
      request(LOOK);
    },

    recordAll(): void {
      recordViewport(performance.now());
      remeasure();
    },
  };
}
