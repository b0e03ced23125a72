// From the server's 64 cells per block to colours that can be compared between blocks.
export const SIDE = 8;
export const CELLS = SIDE * SIDE;
const BLUR_WORDS = 1.5;
// A figure counts as a paragraph of this many words.
const FIGURE_WORDS = 64;
// Pale yellow to dark red: lightness falls throughout, so it reads with any colour vision.
const RAMP = [
  [255, 237, 140, 0],
  [254, 204, 92, 0.55],
  [253, 141, 60, 0.65],
  [240, 59, 32, 0.62],
  [189, 0, 38, 0.62],
];

export function colour(level: number): string {
  const place = Math.min(level, 1) * (RAMP.length - 1);
  const step = Math.min(Math.floor(place), RAMP.length - 2);
  const mixed = RAMP[step].map((low, channel) => low + (RAMP[step + 1][channel] - low) * (place - step));
  return `rgba(${mixed.map((value) => value.toFixed(2))})`;
}

export const gradient = (levels: number[], toward = "right"): string =>
  `linear-gradient(to ${toward}, ${[...levels, ...(levels.length < 2 ? levels : [])].map(colour)})`;

/** Counts per cell become smooth counts per word; otherwise a short heading would never look warm. */
export function perWord(cells: number[], words: number, isText: boolean): number[] {
  const cellsPerWord = CELLS / (isText ? Math.max(words, 4) : FIGURE_WORDS);
  if (!isText) return cells.map((value) => value * cellsPerWord);
  const spread = Math.max(BLUR_WORDS * cellsPerWord, 0.6);
  const kernel = cells.map((_, distance) => Math.exp(-0.5 * (distance / spread) ** 2));
  return cells.map((_, at) => {
    let [sum, weights] = [0, 0];
    cells.forEach((value, other) => {
      sum += value * kernel[Math.abs(other - at)];
      weights += kernel[Math.abs(other - at)];
    });
    return (sum / weights) * cellsPerWord;
  });
}

/** The top of the scale. The very highest values are left above it, or one hot spot would hide the rest. */
export function scaleTop(blocks: number[][]): number {
  const values = Float64Array.from(blocks.flat()).sort();
  const warm = values.filter((value) => value > (values.at(-1) ?? 0) / 1000);
  return warm[Math.floor(warm.length * 0.98)] ?? 0;
}
