// All that we know of MediaPipe Face Mesh. It runs in a worker only through the private fields named here,
// which is why its version is pinned.
import type { FaceMesh, Options } from "@mediapipe/face_mesh";
import type { Vec3 } from "./algebra";

/** 478 points in pixels of the frame: x right, y down, z away from the camera. Null without a face. */
export type FindFace = (frame: ImageBitmap) => Promise<Vec3[] | null>;

interface Internals {
  g: { l: OffscreenCanvas; J: unknown; g: { listeners: { outs: { image?: string } }[] } };
}
declare function importScripts(url: string): void;

export async function loadFaceModel(folderUrl: string): Promise<FindFace> {
  const locateFile = (name: string) => folderUrl + name;
  const files = { locateFile, print() {}, printErr() {} };
  Object.assign(self, { Module: files, createMediapipeSolutionsPackedAssets: files });
  importScripts(locateFile("face_mesh.js"));
  const mesh = new (self as unknown as { FaceMesh: typeof FaceMesh }).FaceMesh({ locateFile });
  const solution = (mesh as unknown as Internals).g;
  // We never draw the model's copy of the frame, and making one is slow without a GPU.
  for (const listener of solution.g.listeners) delete listener.outs.image;
  mesh.setOptions({ refineLandmarks: true, useCpuInference: true } as Options);
  await mesh.initialize();
  solution.J = solution.l.getContext("webgl2") ?? solution.l.getContext("webgl");

  return async (frame) => {
    const { width, height } = frame;
    let face: Vec3[] | null = null;
    mesh.onResults(({ multiFaceLandmarks }) => {
      face = multiFaceLandmarks?.[0]?.map(({ x, y, z }) => [x * width, y * height, z * width]) ?? null;
    });
    await mesh.send({ image: frame as unknown as HTMLCanvasElement });
    return face;
  };
}
