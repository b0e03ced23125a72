// The worker's side. Frames come in; only gaze points and a few figures about the picture go out.
import { mean, type Point } from "./algebra";
import { type Calibration, calibrate, gazePoint, type Look, withinReach } from "./calibration";
import { readEyes } from "./eyes";
import { type FindFace, loadFaceModel } from "./face-model";
import { placeFace } from "./head";

export interface Reading {
  /** 0 to 255: of the eyes, or of the whole frame when it shows no face. */
  brightness: number;
  /** `at` is the point between the eyes, as shares of the frame. */
  face?: { at: Point; distanceCm: number };
  /** Set once calibrated, when there is a face. */
  gaze?: Point | "shut" | "out of reach";
}

export class Estimator {
  private findFace!: FindFace;
  private looks = new Map<string, Look>();
  private calibration?: Calibration;
  private canvas = new OffscreenCanvas(1, 1).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;

  async load(faceModelUrl: string): Promise<void> {
    this.findFace = await loadFaceModel(faceModelUrl);
  }

  /** With a target, the frame is also kept for the next `calibrate`. */
  async read(frame: ImageBitmap, target?: Point): Promise<Reading> {
    const { width, height } = frame;
    const landmarks = await this.findFace(frame);
    const image = this.pixels(frame);
    frame.close();
    if (!landmarks) return { brightness: meanBrightness(image) };

    const placed = placeFace(landmarks, width, height);
    const head = { position: placed.position, axes: placed.axes };
    const eyes = readEyes(placed, image);
    if (target) {
      const look = this.looks.get(`${target}`) ?? { target, frames: [] };
      look.frames.push({ head, eyes });
      this.looks.set(`${target}`, look);
    }
    const [x, y] = placed.pixel([0, 0, 0]);
    const reading: Reading = {
      brightness: eyes.brightness,
      face: { at: [x / width, y / height], distanceCm: head.position[2] },
    };
    if (!this.calibration) return reading;
    if (!withinReach(this.calibration, head)) return { ...reading, gaze: "out of reach" };
    if (eyes.openingCm < this.calibration.shutCm) return { ...reading, gaze: "shut" };
    return { ...reading, gaze: gazePoint(this.calibration, { head, eyes }) };
  }

  calibrate(cameraPx: Point): Calibration {
    const calibration = calibrate([...this.looks.values()], cameraPx);
    this.use(calibration);
    return calibration;
  }

  /** Starts afresh, with a stored calibration or with none. */
  use(calibration?: Calibration): void {
    this.calibration = calibration;
    this.looks.clear();
  }

  private pixels(frame: ImageBitmap): ImageData {
    const { width, height } = frame;
    const { canvas } = this.canvas;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.canvas.drawImage(frame, 0, 0);
    return this.canvas.getImageData(0, 0, width, height);
  }
}

const meanBrightness = ({ data }: ImageData) =>
  mean(Array.from({ length: 1000 }, (_, i) => data[4 * Math.floor((i * data.length) / 4001) + 1]));
