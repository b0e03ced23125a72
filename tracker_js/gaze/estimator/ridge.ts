// Ridge regression in its dual form, which is the smaller one with fewer frames than features.
import { dot, mean } from "./algebra";

export interface Linear {
  weights: number[];
  intercept: number;
}

export const evaluate = ({ weights, intercept }: Linear, features: number[]) =>
  dot(weights, features) + intercept;

export const columnMeans = (rows: number[][]) => rows[0].map((_, j) => mean(rows.map((row) => row[j])));

/** One model per output. `scales` says how freely each feature is used; `penalty` is per row. */
export function fitRidge(rows: number[][], outputs: number[][], scales: number[], penalty: number): Linear[] {
  const centre = columnMeans(rows);
  const scaled = rows.map((row) => Float64Array.from(row, (value, j) => (value - centre[j]) * scales[j]));
  const solve = solver(
    rows.length,
    (i, j) => dot(scaled[i], scaled[j]) + (i === j ? penalty * rows.length : 0),
  );
  return outputs.map((output) => {
    const level = mean(output);
    const duals = solve(output.map((value) => value - level));
    const weights = scales.map((by, j) => by * scaled.reduce((sum, row, i) => sum + duals[i] * row[j], 0));
    return { weights, intercept: level - dot(weights, centre) };
  });
}

/** The weighted mean of several fits of the same outputs. */
export function blend(fits: Linear[][], trust: number[]): Linear[] {
  const average = (values: number[]) => dot(values, trust) / trust.length / mean(trust);
  return fits[0].map(({ weights }, output) => ({
    weights: weights.map((_, j) => average(fits.map((fit) => fit[output].weights[j]))),
    intercept: average(fits.map((fit) => fit[output].intercept)),
  }));
}

/** Solves a positive definite system by its Cholesky factor. */
function solver(size: number, entry: (i: number, j: number) => number) {
  const lower = Array.from({ length: size }, () => new Float64Array(size));
  for (let i = 0; i < size; i++)
    for (let j = 0; j <= i; j++) {
      const rest = entry(i, j) - dot(lower[i], lower[j], j);
      lower[i][j] = i === j ? Math.sqrt(rest) : rest / lower[j][j];
    }
  return (right: number[]) => {
    const x = Float64Array.from(right);
    for (let i = 0; i < size; i++) x[i] = (x[i] - dot(lower[i], x, i)) / lower[i][i];
    for (let i = size - 1; i >= 0; i--) {
      x[i] /= lower[i][i];
      for (let j = 0; j < i; j++) x[j] -= lower[i][j] * x[i];
    }
    return x;
  };
}
