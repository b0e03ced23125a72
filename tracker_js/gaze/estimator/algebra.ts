export type Point = [number, number];
export type Vec3 = [number, number, number];
/** Three perpendicular unit vectors. */
export type Axes = [Vec3, Vec3, Vec3];

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (a: Vec3, by: number): Vec3 => [a[0] * by, a[1] * by, a[2] * by];
export const unit = (a: Vec3) => scale(a, 1 / Math.hypot(...a));
export const centroid = (points: Vec3[]) => scale(points.reduce(add), 1 / points.length);
export const cross = (a: Vec3, b: Vec3): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

export function dot(a: ArrayLike<number>, b: ArrayLike<number>, length = a.length): number {
  let total = 0;
  for (let i = 0; i < length; i++) total += a[i] * b[i];
  return total;
}

/** Axes whose x lies along `right`, with y as close to `down` as that allows. */
export function axesFrom(right: Vec3, down: Vec3): Axes {
  const x = unit(right);
  const z = unit(cross(x, down));
  return [x, cross(z, x), z];
}

export const intoAxes = ([x, y, z]: Axes, v: Vec3): Vec3 => [dot(x, v), dot(y, v), dot(z, v)];
export const outOfAxes = ([x, y, z]: Axes, v: Vec3) =>
  add(add(scale(x, v[0]), scale(y, v[1])), scale(z, v[2]));

export const mean = (values: number[]) => values.reduce((a, b) => a + b, 0) / values.length;
export const quantile = (values: number[], share: number) =>
  [...values].sort((a, b) => a - b)[Math.round(share * (values.length - 1))];
export const median = (values: number[]) => quantile(values, 0.5);

export const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const shifted = (a: Point, by: Point, times = 1): Point => [
  a[0] + by[0] * times,
  a[1] + by[1] * times,
];
export const summarise = (points: Point[], by: (values: number[]) => number): Point => [
  by(points.map(([x]) => x)),
  by(points.map(([, y]) => y)),
];
