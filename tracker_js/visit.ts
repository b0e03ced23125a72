// Collects one visit's rows and cuts them into batches.
import { encodeBatch, type Row, type Tables } from "./wire";

const HEARTBEAT_MS = 9_000;
/** A longer silence means that the machine slept or the reader left, and no batch vouches for it. */
const GAP_MS = 15_000;
/** With one more block's lines on top, this stays under 32 KiB. */
const FULL_BATCH_VALUES = 4_000;
const MAX_VISIT_MS = 3.9 * 3_600_000;
const MAX_VISIT_BYTES = 4_000_000;
const MAX_VISIT_BATCHES = 19_000;

export type Visit = ReturnType<typeof createVisit>;

/** All times given to a visit are on the clock of `performance.now()`. */
export function createVisit(beganAt: number, deliver: (batch: Uint8Array<ArrayBuffer>) => void) {
  const states = new Map<number, string>();
  let tables: Tables = [];
  let strings: string[] = [];
  let values = 0;
  let seq = 0;
  let bytes = 0;
  let startMs = 0;
  let endMs = 0;

  function cut(): void {
    const batch = encodeBatch(seq++, startMs, endMs - startMs, tables, strings);
    bytes += batch.length;
    tables = [];
    strings = [];
    values = 0;
    startMs = endMs;
    deliver(batch);
  }

  function advance(time: number): number {
    const ms = Math.round(time - beganAt);
    if (ms > endMs) {
      if (ms - endMs > GAP_MS) {
        if (values) cut();
        startMs = ms;
      }
      endMs = ms;
    }
    return ms;
  }

  /** Adds a row whose first value is its time, and keeps the array. Returns the time that it was given. */
  function add(kind: number, row: Row): number {
    const ms = advance(row[0]);
    tables[kind] ??= [];
    const rows = tables[kind];
    row[0] = Math.max(ms - startMs, rows.length && rows[rows.length - 1][0]);
    for (let i = 1; i < row.length; i++) row[i] = Math.round(row[i]) | 0;
    rows.push(row);
    values += row.length;
    return beganAt + startMs + row[0];
  }

  /** Whether `state` is news about this subject, which it then no longer is. */
  function isNews(kind: number, subject: number, state: string): boolean {
    const key = subject * 16 + kind;
    return states.get(key) !== state && !!states.set(key, state);
  }

  return {
    add,
    isNews,

    /** Adds a row unless it repeats the last one about the same subject. */
    set(kind: number, row: Row, subject = 0): void {
      if (isNews(kind, subject, `${row.slice(1).map(Math.round)}`)) add(kind, row);
    },

    /** Makes all state news again, for when a batch was lost. */
    forget: () => states.clear(),

    /** The number that stands for this text in the open batch. */
    string(text: string): number {
      if (!text || strings.includes(text)) return strings.indexOf(text) + 1;
      values += text.length;
      return strings.push(text);
    },

    /** Ends the open batch if it has rows, or if a heartbeat is due. */
    seal(time: number): void {
      advance(time);
      if (values || endMs - startMs > HEARTBEAT_MS) cut();
    },

    sealIfFull(): void {
      if (values > FULL_BATCH_VALUES) cut();
    },

    isSpent: (time: number): boolean =>
      time - beganAt > MAX_VISIT_MS || bytes > MAX_VISIT_BYTES || seq > MAX_VISIT_BATCHES,
  };
}
