// Webcam gaze, loaded only once the reader has agreed to it.
export { Follower } from "../gaze/follower";
