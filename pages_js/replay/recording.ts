// A recorded visit, and its state at any moment. Rows are as in docs/wire-protocol.md.
export type Row = number[];

export interface Recording {
  duration_ms: number;
  known: Row[];
  viewport: Row[];
  visibility: Row[];
  frames: Row[];
  scroll: Row[];
  boxes: Row[];
  lines: Row[];
  pointer: Row[];
  clicks: Row[];
  gone: Row[];
  timeline: Row[];
  /** Webcam gaze: start, duration, x, y. */
  fixations: Row[];
  gaze_error_px: number | null;
  texts: string[];
  is_text: boolean[];
  is_heading: boolean[];
  pattern_labels: string[];
}

/** How many rows begin at or before this time. */
export function countUpTo(rows: Row[], ms: number): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle][0] <= ms) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const latest = (rows: Row[], ms: number): Row | undefined => rows[countUpTo(rows, ms) - 1];

export const between = (rows: Row[], fromMs: number, toMs: number): Row[] =>
  rows.slice(countUpTo(rows, fromMs), countUpTo(rows, toMs));

/** Rows by their second column: a block or a frame. */
export function byOwner(rows: Row[]): Map<number, Row[]> {
  const groups = new Map<number, Row[]>();
  for (const row of rows) groups.get(row[1])?.push(row) ?? groups.set(row[1], [row]);
  return groups;
}
