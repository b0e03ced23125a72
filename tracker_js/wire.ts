// Writes batches in format 1 of docs/wire-protocol.md.

// Constants, not an enum: the minifier then leaves only the numbers.
export const MOUSE = 0;
export const TOUCH = 1;
export const PEN = 2;
export const ACTIONS = 3;
export const SCROLL = 4;
export const VIEWPORT = 5;
export const VISIBILITY = 6;
export const FRAMES = 7;
export const BLOCKS = 8;
export const BOXES = 9;
export const LINES = 10;

/** Whole numbers; the first is the time in ms since the batch's start. */
export type Row = number[];

/** Indexed by table kind, with holes for the kinds that have no rows. */
export type Tables = Row[][];

const FORMAT = 1;
const MAX_ORDER = 15;

// Differences take up to 34 bits, which is more than the bit operators hold.
const bitLength = (value: number): number =>
  value < 2 ** 32 ? 32 - Math.clz32(value) : 64 - Math.clz32(value / 2 ** 32);

export function encodeBatch(
  seq: number,
  startMs: number,
  durationMs: number,
  tables: Tables,
  strings: string[],
): Uint8Array<ArrayBuffer> {
  const bytes = [FORMAT];
  let pending = 0;
  let pendingBits = 0;

  function write(value: number, bits: number): void {
    if (bits > 16) {
      write(value / 0x10000, bits - 16);
      bits = 16;
    }
    pending = (pending << bits) | (value & 0xffff);
    for (pendingBits += bits; pendingBits > 7; pendingBits -= 8) bytes.push(pending >> (pendingBits - 8));
  }

  function code(value: number, order: number): void {
    const shifted = value + (1 << order);
    write(shifted, 2 * bitLength(shifted) - order - 1);
  }

  code(seq, 4);
  code(startMs, 12);
  code(durationMs, 10);
  code(Object.keys(tables).length, 0);
  tables.forEach((rows, kind) => {
    const count = rows.length;
    code(kind, 1);
    code(count, 4);
    for (let column = 0; column < rows[0].length; column++) {
      const steps: number[] = [];
      let stepBits = 0;
      for (let i = 0, previous = 0; i < count; i++) {
        const step = rows[i][column] - previous;
        previous += step;
        steps[i] = !column ? step : step < 0 ? -2 * step - 1 : 2 * step;
        if (i) stepBits += bitLength(steps[i]);
      }
      code(steps[0], 8);
      if (count < 2) continue;
      // The mean bit length is close to the best order, and saves trying all sixteen.
      const order = Math.min(MAX_ORDER, Math.floor(stepBits / (count - 1)));
      write(order, 4);
      for (let i = 1; i < count; i++) code(steps[i], order);
    }
  });
  write(0, -pendingBits & 7);
  return new Uint8Array(
    strings.length ? [...bytes, ...new TextEncoder().encode(JSON.stringify(strings))] : bytes,
  );
}
