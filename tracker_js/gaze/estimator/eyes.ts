// What the eyes look like from straight in front of the head, however the head is placed.
import { centroid, mean, type Point, quantile, subtract, type Vec3 } from "./algebra";
import type { PlacedFace } from "./head";

const EYES = [
  { corners: [33, 133], iris: 468, upperLid: [158, 159, 160], lowerLid: [144, 145, 153] },
  { corners: [362, 263], iris: 473, upperLid: [385, 386, 387], lowerLid: [373, 374, 380] },
];
const COLUMNS = 20;
const ROWS = 10;
const CELL_CM = 0.18;
/** The iris stands in front of the eye's corners. A patch at its depth keeps it still as the head turns. */
const IRIS_AHEAD_CM = 0.4;
const SUBSAMPLES: Point[] = [
  [0.25, 0.25],
  [0.75, 0.25],
  [0.25, 0.75],
  [0.75, 0.75],
];

export interface Eyes {
  /** Both eyes' pixels, each eye scaled to mean 0 and variance 1 so that brightness drops out. */
  patches: number[];
  /** Irises and lids, in cm from the middle of each eye. */
  shape: number[];
  openingCm: number;
  /** 0 to 255, of the whites of the eyes, so that it measures the light and not the skin. */
  brightness: number;
}

export function readEyes(face: PlacedFace, image: ImageData): Eyes {
  const middle = (indices: number[]) => centroid(indices.map(face.landmark));
  const eyes = EYES.map(({ corners, iris, upperLid, lowerLid }) => {
    const centre = middle(corners);
    const [irisX, irisY] = subtract(face.landmark(iris), centre);
    const [top, bottom] = [upperLid, lowerLid].map((lid) => middle(lid)[1] - centre[1]);
    return { patch: patchAround(centre, face, image), shape: [irisX, irisY, top, bottom], gap: bottom - top };
  });
  return {
    patches: eyes.flatMap(({ patch }) => standardised(patch)),
    shape: eyes.flatMap(({ shape }) => shape),
    openingCm: mean(eyes.map(({ gap }) => gap)),
    brightness: mean(eyes.map(({ patch }) => quantile(patch, 0.98))),
  };
}

function patchAround([x, y, z]: Vec3, face: PlacedFace, image: ImageData): number[] {
  return Array.from({ length: ROWS * COLUMNS }, (_, cell) => {
    const column = (cell % COLUMNS) - COLUMNS / 2;
    const row = Math.floor(cell / COLUMNS) - ROWS / 2;
    const sample = ([right, down]: Point) =>
      face.pixel([x + (column + right) * CELL_CM, y + (row + down) * CELL_CM, z - IRIS_AHEAD_CM]);
    return mean(SUBSAMPLES.map((at) => greyAt(image, sample(at))));
  });
}

function greyAt({ data, width, height }: ImageData, [atX, atY]: Point): number {
  const x = Math.max(0, Math.min(width - 2, atX - 0.5));
  const y = Math.max(0, Math.min(height - 2, atY - 0.5));
  const grey = (i: number) => 0.299 * data[i] + 0.587 * data[i + 1] + 0.114 * data[i + 2];
  const along = (i: number) => grey(i) * (1 - (x % 1)) + grey(i + 4) * (x % 1);
  const first = 4 * (Math.floor(y) * width + Math.floor(x));
  return along(first) * (1 - (y % 1)) + along(first + 4 * width) * (y % 1);
}

function standardised(values: number[]): number[] {
  const centre = mean(values);
  const spread = Math.sqrt(mean(values.map((value) => (value - centre) ** 2))) || 1;
  return values.map((value) => (value - centre) / spread);
}
