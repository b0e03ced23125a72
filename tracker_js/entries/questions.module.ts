// Loaded on a page that has questions, or that was opened at one of its blocks.
export { showBlock } from "../questions/place";
export { Questions } from "../questions/questions";
