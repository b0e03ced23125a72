// A slow reader written from docs/wire-protocol.md, to check the encoder against.
import type { Tables } from "../../tracker_js/wire";

export const COLUMNS = [3, 3, 3, 4, 4, 8, 2, 7, 10, 8, 6, 3, 2, 3];

export function decode(batch: Uint8Array) {
  const bits = Array.from(batch.slice(1), (byte) => byte.toString(2).padStart(8, "0")).join("");
  let at = 0;
  const read = (count: number) => {
    at += count;
    return Number.parseInt(bits.slice(at - count, at), 2);
  };
  const code = (order: number) => read(2 * (bits.indexOf("1", at) - at) + order + 1) - 2 ** order;
  const signed = (value: number) => (value % 2 ? -(value + 1) / 2 : value / 2);

  const [seq, startMs, durationMs] = [code(4), code(12), code(10)];
  const tables: Tables = [];
  for (let left = code(0); left > 0; left--) {
    const kind = code(1);
    const rows = Array.from({ length: code(4) }, (): number[] => []);
    for (let column = 0; column < COLUMNS[kind]; column++) {
      let order = 8;
      let value = 0;
      for (const [i, row] of rows.entries()) {
        if (i === 1) order = read(4);
        value += column ? signed(code(order)) : code(order);
        row.push(value);
      }
    }
    tables[kind] = rows;
  }
  const json = new TextDecoder().decode(batch.slice(1 + Math.ceil(at / 8)));
  return { seq, startMs, durationMs, tables, strings: JSON.parse(json || "[]") as string[] };
}
