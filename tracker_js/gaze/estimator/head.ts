// Where the head is and how it is turned, in centimetres from the camera: x right, y down, z forward.
import {
  type Axes,
  add,
  axesFrom,
  centroid,
  cross,
  intoAxes,
  mean,
  outOfAxes,
  type Point,
  scale,
  subtract,
  unit,
  type Vec3,
} from "./algebra";

// Landmarks on bone, which speech and expression leave in place. Each side mirrors the other.
const IMAGE_LEFT = [21, 33, 54, 67, 98, 101, 103, 109, 116, 117, 127, 129, 133, 143, 162, 234];
const IMAGE_RIGHT = [251, 263, 284, 297, 327, 330, 332, 338, 345, 346, 356, 358, 362, 372, 389, 454];
const FOREHEAD = [10, 67, 103, 109, 151, 297, 332, 338];
const CHEEKS = [98, 101, 117, 129, 327, 330, 346, 358];
const EYE_CORNERS = [33, 133, 362, 263];

/** Mean distance between the mirrored landmarks of an adult. Calibration absorbs a person's difference. */
const MEAN_SPAN_CM = 9.6;
/** Browsers do not tell a camera's field of view. Webcams span 65 to 85 degrees, corner to corner. */
const DIAGONAL_VIEW_RAD = (75 * Math.PI) / 180;

export interface Head {
  /** The point between the eyes. */
  position: Vec3;
  axes: Axes;
}

export interface PlacedFace extends Head {
  /** A landmark in the head's own axes. */
  landmark(index: number): Vec3;
  /** Where a point in the head's own axes shows in the frame. */
  pixel(point: Vec3): Point;
}

export function placeFace(landmarks: Vec3[], width: number, height: number): PlacedFace {
  const focalPx = Math.hypot(width, height) / 2 / Math.tan(DIAGONAL_VIEW_RAD / 2);
  const middle = (indices: number[]) => centroid(indices.map((i) => landmarks[i]));
  const spans = IMAGE_LEFT.map((left, i) => subtract(landmarks[IMAGE_RIGHT[i]], landmarks[left]));
  const cmPerPx = MEAN_SPAN_CM / mean(spans.map((span) => Math.hypot(...span)));
  const eyes = middle(EYE_CORNERS);
  const position = scale([eyes[0] - width / 2, eyes[1] - height / 2, focalPx], cmPerPx);

  // The model sees only a crop around the face, so its depths run along the line of sight to that crop.
  const inCrop = axesFrom(centroid(spans), subtract(middle(CHEEKS), middle(FOREHEAD)));
  const cropRight = cross([0, 1, 0], position);
  const crop = axesFrom(cropRight, cross(position, cropRight));
  const axes = inCrop.map((axis) => outOfAxes(crop, axis)) as Axes;

  return {
    position,
    axes,
    landmark: (index) => intoAxes(inCrop, scale(subtract(landmarks[index], eyes), cmPerPx)),
    pixel(point) {
      const [x, y, z] = add(position, outOfAxes(axes, point));
      return [width / 2 + (x * focalPx) / z, height / 2 + (y * focalPx) / z];
    },
  };
}

/** The direction from the camera to the head, in the head's own axes: it decides how the eyes look. */
export const viewDirection = ({ axes, position }: Head) => intoAxes(axes, unit(position));
