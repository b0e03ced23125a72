// One visit being recorded: its signals, and the clock that sends its batches.
import type { Outbox } from "./delivery/outbox";
import { later, listen } from "./guard";
import { watchInput } from "./input";
import { watchGeometry } from "./page/geometry";
import type { LastRoute, Pointer } from "./page/layout";
import { createVisit } from "./visit";
import { VISIBILITY } from "./wire";

const FIRST_BATCH_MS = 500;
const BATCH_MS = 2_000;
/** After five minutes with no sign of the reader, batches stop. */
const ABSENT_TICKS = 150;

export interface Recording {
  page: string;
  /** Adds a row to a table. Its first value is its time, by `performance.now()`. */
  add(kind: number, row: number[]): void;
  /** The same for a table of states: a row that repeats the last one is left out. */
  set(kind: number, row: number[]): void;
  /** Whether the visit is near the server's limits. */
  isSpent(): boolean;
  stop(): void;
}

export function startRecording(
  outbox: Outbox,
  page: string,
  lastRoute: LastRoute,
  /** Called before each step of work, to let the owner end a visit whose time is up. */
  review: () => void,
  /** Called when all state has to be sent again. */
  onStateLost: () => void,
): Recording {
  const controller = new AbortController();
  const { signal } = controller;
  const pointer: Pointer = { x: 0, y: 0 };
  let quietTicks = 0;
  let isStateLost = false;

  const delivery = outbox.begin(page, () => {
    isStateLost = true;
  });
  const visit = createVisit(performance.now(), delivery.push);
  const recordMoves = watchInput(visit, pointer, onActivity, signal);
  const isWanted = () => {
    recordMoves();
    review();
    return !signal.aborted && !document.hidden && quietTicks < ABSENT_TICKS;
  };
  const geometry = watchGeometry(visit, pointer, lastRoute, isWanted, signal);

  function onActivity(hasCrossed?: boolean): void {
    quietTicks = 0;
    if (hasCrossed) geometry.look();
  }

  function setVisible(isVisible: boolean, time = performance.now()): void {
    recordMoves();
    visit.set(VISIBILITY, [time, +isVisible]);
    if (!isVisible) visit.seal(time);
  }

  function tick(): void {
    if (signal.aborted) return;
    later(tick, BATCH_MS);
    if (!isWanted()) return;
    quietTicks++;
    if (isStateLost) {
      isStateLost = false;
      visit.forget();
      setVisible(true);
      geometry.recordAll();
      onStateLost();
    }
    geometry.look();
    visit.seal(performance.now());
    delivery.send();
  }

  listen(
    window,
    "scroll",
    (event) => {
      onActivity();
      geometry.scrolled(event);
    },
    signal,
  );
  listen(
    document,
    "visibilitychange",
    () => {
      onActivity(true);
      setVisible(!document.hidden);
      if (document.hidden) outbox.flush();
    },
    signal,
  );
  setVisible(true, 0);
  later(tick, FIRST_BATCH_MS);

  return {
    page,
    add(kind, row) {
      onActivity();
      visit.add(kind, row);
    },
    set: visit.set,
    isSpent: () => quietTicks < ABSENT_TICKS && visit.isSpent(performance.now()),
    stop() {
      controller.abort();
      setVisible(false);
      delivery.end();
    },
  };
}
