// All that we learn from a block's text before forgetting it.
import { BREAKS, isElement, isText, UNREAD } from "./markup";

const SPACED = `${BREAKS},br`;
const NEEDS_WALK = `${UNREAD},${SPACED}`;
/** Thai, Lao, Burmese, Khmer, Chinese and Japanese. */
const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uf900-\ufaff]/g;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufefc]/g;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

function rawText(node: Node): string {
  if (isText(node)) return node.data;
  if (!isElement(node) || node.matches(UNREAD)) return "";
  const text = contentText(node);
  return node.matches(SPACED) ? ` ${text} ` : text;
}

const contentText = (element: Element): string =>
  element.querySelector(NEEDS_WALK)
    ? Array.from(element.childNodes, rawText).join("")
    : (element.textContent as string);

export const collapse = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, " ").trim();

export const textOf = (nodes: Node[]): string => collapse(nodes.map(rawText).join(""));

export function wordCount(text: string): number {
  const unspaced = count(text, UNSPACED);
  return unspaced
    ? Math.ceil(unspaced / 2) + count(text.replace(UNSPACED, " "), /\w\S*/g)
    : text.split(" ").length;
}

/** By its letters, since a right-to-left page can hold an English paragraph. */
export function isRightToLeft(text: string): boolean {
  const letters = count(text, RIGHT_TO_LEFT);
  return letters > 0 && letters > count(text, /[a-z]/gi);
}
