import { Estimator } from "../gaze/estimator/estimator";
import type { Answer, Call } from "../gaze/remote";

const estimator = new Estimator();
const answer = (message: Answer) => postMessage(message);

self.onmessage = async ({ data: { id, method, values } }: MessageEvent<Call>) => {
  try {
    answer({ id, result: await Reflect.apply(estimator[method], estimator, values) });
  } catch (error) {
    answer({ id, error: String(error) });
  }
};
