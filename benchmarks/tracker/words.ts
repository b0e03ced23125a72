// Runs in the page, and tells the benchmark where words really are.
import { type Block, findBlocks } from "../../tracker_js/page/blocks";

/** Words that are no reading matter. Whether the snippet agrees is part of what is measured. */
const NOT_READ =
  "a,button,nav,header,footer,script,style,svg,textarea,[contenteditable],[aria-live],[role=navigation]";

const words = new Map<string, Range>();
const blocks: Block[] = [];
let openSlide: Element | undefined;

declare const Reveal: {
  getSlides(): Element[];
  getIndices(slide: Element): { h: number; v: number };
  slide(h: number, v: number, fragment: number): void;
};

/** Names each word by its text and its place in it, which hold at any width. */
export function list(): string[] {
  const walker = document.createTreeWalker(
    document.querySelector("main,[role=main]") ?? document.body,
    NodeFilter.SHOW_TEXT,
  );
  const repeats = new Map<string, number>();
  while (walker.nextNode()) {
    const node = walker.currentNode as Text;
    if (node.parentElement?.closest(NOT_READ)) continue;
    repeats.set(node.data, (repeats.get(node.data) ?? 0) + 1);
    for (const { 0: word, index } of node.data.matchAll(/\S+/g)) {
      if (!/[\p{L}\p{N}]/u.test(word)) continue;
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      words.set(`${index} ${repeats.get(node.data)} ${node.data}`, range);
    }
  }
  Array.from(findBlocks(document.body, blocks));
  return [...words.keys()];
}

/** Brings the word into view if it can be. Returns how long the page needs to come to rest, in ms. */
export function show(name: string): number {
  const range = words.get(name) as Range;
  const parent = range.startContainer.parentElement as HTMLElement;
  const slide = "Reveal" in window && parent.closest("section");
  if (slide) {
    if (slide === openSlide) return 0;
    openSlide = slide;
    const { h, v } = Reveal.getIndices(slide);
    Reveal.slide(h, v, 99);
    return 1_500;
  }
  if (!parent.checkVisibility()) return 0;
  for (let around: Element | null = parent; around; around = around.parentElement) {
    const isRoot = around === document.scrollingElement;
    if (!isRoot && !/auto|scroll/.test(getComputedStyle(around).overflow)) continue;
    const box = isRoot ? new DOMRect(0, 0, innerWidth, innerHeight) : around.getBoundingClientRect();
    const { left, right, top } = range.getBoundingClientRect();
    const sideways = left < box.left || right > box.right ? left - box.left - box.width / 2 : 0;
    around.scrollBy({ left: sideways, top: top - box.top - box.height / 8, behavior: "instant" });
  }
  const { left, right } = range.getBoundingClientRect();
  return right > 0 && left < innerWidth ? 550 : 0;
}

/** The word with the one before and the one after it, whatever elements they are in. */
function surroundings(word: Range, block: Element): DOMRect[] {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  const text = nodes.map((node) => node.data + (node.parentElement?.matches("td,th") ? " " : ""));
  const before = text.slice(0, nodes.indexOf(word.startContainer as Text)).join("").length;
  const whole = text.join("");
  let start = whole.slice(0, before + word.startOffset).search(/(\S+\s+)?\S*$/);
  let end =
    before + word.endOffset + (/^\S*(\s+\S+)?/.exec(whole.slice(before + word.endOffset))?.[0].length ?? 0);
  return nodes.flatMap((node, i) => {
    const [from, to] = [Math.max(start, 0), Math.min(end, node.length)];
    start -= text[i].length;
    end -= text[i].length;
    if (from >= to) return [];
    const range = new Range();
    range.setStart(node, from);
    range.setEnd(node, to);
    return [...range.getClientRects()];
  });
}

/** Those of the words that can be pointed at now. */
export const inView = (names: string[]) =>
  names.flatMap((name) => {
    const range = words.get(name) as Range;
    const node = range.startContainer;
    const box = range.getClientRects()[0];
    if (!box || !node.parentElement?.checkVisibility({ checkOpacity: true })) return [];
    const [x, y] = [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
    if (document.elementFromPoint(x, y) !== node.parentElement) return [];
    const block = blocks.find(({ element, run }) => (run ?? [element]).some((part) => part.contains(node)));
    const near = surroundings(range, block?.element ?? node.parentElement);
    return { name, x, y, key: block?.key ?? null, near: near.map((r) => [r.left, r.top, r.right, r.bottom]) };
  });
