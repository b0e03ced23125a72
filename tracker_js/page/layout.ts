// Measures blocks and records what has changed about them.
import { lineBoxesOfNodes } from "../lines";
import type { Visit } from "../visit";
import { BLOCKS, BOXES, LINES } from "../wire";
import { type Block, FIGURE, findBlocks, TABLE } from "./blocks";
import { isCoveredAt, isRelated } from "./cover";
import { createFrames, type Frame, originX, originY } from "./frames";
import { isRightToLeft } from "./text";

/** How much a pass redoes: the blocks in view, all boxes, or the search for blocks too. */
export const LOOK = 1;
export const MEASURE = 2;
export const SEARCH = 3;

/** Where the pointer last was, and on what. */
export interface Pointer {
  x: number;
  y: number;
  target?: Node;
}

/** An app changes its address first and its content later. Until then, the blocks belong to the last route. */
export interface LastRoute {
  keys?: string;
  /** When to accept that both routes show the same content. */
  patientUntil: number;
}

interface Placed {
  id: number;
  order: number;
  block: Block;
  /** Absent while the block is not shown. */
  frame?: Frame;
  /** Left, top, width and height in the frame. */
  box: number[];
  isCovered?: boolean;
  /** Whether its cover and lines have been examined since the page last changed. */
  isExamined?: boolean;
  linesTime: number;
}

const MAX_BLOCKS = 5_000;
const MAX_LINES = 1_000;
const ICON_PX = 48;

const isTick = (before: Block, after: Block): boolean =>
  before.text !== after.text && before.text.replace(/\d/g, "") === after.text.replace(/\d/g, "");

export function createLayout(visit: Visit, pointer: Pointer, lastRoute: LastRoute) {
  const frames = createFrames(visit);
  const known = new Map<string, Placed>();
  const range = new Range();
  let current: Placed[] = [];
  /** The time given to this pass's rows: when the change was noticed, not when it was measured. */
  let since = 0;
  let width = 0;
  let height = 0;

  function recordBox({ id, order, frame, box, isCovered }: Placed): void {
    const row =
      frame && !isCovered ? [since, id, order, frame.id, ...box] : [since, id, order, 0, 0, 0, 0, 0];
    visit.set(BOXES, row, id);
    visit.sealIfFull();
  }

  function recordBlock({ id, block }: Placed): void {
    if (!visit.isNews(BLOCKS, id, "")) return;
    const { kind, level, textHash, repeat, words, text, authorId, topic } = block;
    const rtl = +isRightToLeft(text);
    visit.add(BLOCKS, [
      since,
      id,
      kind,
      level,
      textHash,
      repeat,
      words,
      rtl,
      visit.string(authorId),
      visit.string(topic),
    ]);
  }

  function recordLines(placed: Placed): void {
    const { id, block, frame, box } = placed;
    const x = originX(frame) + box[0];
    const y = originY(frame) + box[1];
    const lines = lineBoxesOfNodes(block.run ?? block.element.childNodes, document)
      .slice(0, MAX_LINES)
      .map((line) => [line.left - x, line.top - y, line.width, line.height].map(Math.round));
    if (!visit.isNews(LINES, id, `${lines}`)) return;
    // Two sets of lines with one time would read as one set.
    const time = Math.max(since, placed.linesTime + 1);
    for (const line of lines) placed.linesTime = visit.add(LINES, [time, id, ...line]);
    visit.sealIfFull();
  }

  /** Returns whether the block has moved, appeared or gone. */
  function measure(placed: Placed): boolean {
    const { run, kind, element } = placed.block;
    // A listing often scrolls in its <code>, not in its <pre>.
    const content = (element.localName === "pre" && element.querySelector("pre>code:only-child")) || element;
    const isVisible = element.checkVisibility?.({ checkOpacity: true, checkVisibilityCSS: true }) !== false;
    let frame = isVisible ? frames.frameOf(content) : undefined;
    let box = placed.box;
    if (frame) {
      const scrollsItself = !frame.isSticky && element.contains(frame.element as Node);
      frames.measure(frame, performance.now(), since);
      if (run) {
        range.setStartBefore(run[0]);
        range.setEndAfter(run[run.length - 1]);
      } else if (scrollsItself) range.selectNodeContents(content);
      const { left, top, width, height } = (run || scrollsItself ? range : element).getBoundingClientRect();
      box = [left - originX(frame), top - originY(frame), width, height];
      if (width < 2 || height < 2 || (kind === FIGURE && width < ICON_PX && height < ICON_PX))
        frame = undefined;
    }
    // Fractional scroll offsets make a block seem to move by less than a pixel.
    if (frame === placed.frame && !(frame && box.some((value, i) => Math.abs(value - placed.box[i]) > 0.7)))
      return false;
    placed.frame = frame;
    placed.box = box.map(Math.round);
    return true;
  }

  function* search(): Generator<void> {
    const blocks: Block[] = [];
    const gone = new Set(current);
    yield* findBlocks(document.body, blocks);
    const keys = `${blocks.map((block) => block.key)}`;
    if (keys === lastRoute.keys && since < lastRoute.patientUntil) return;
    lastRoute.keys = keys;
    lastRoute.patientUntil = 0;
    const byElement = new Map(current.map((placed) => [placed.block.element, placed]));
    current = [];
    for (const block of blocks) {
      let placed = known.get(block.key);
      const earlier = byElement.get(block.element);
      // A clock would otherwise be a new block every second.
      if (earlier && isTick(earlier.block, block) && !keys.includes(earlier.block.key)) placed ??= earlier;
      if (!placed) {
        if (known.size >= MAX_BLOCKS) continue;
        placed = { id: known.size, order: 0, block, box: [], linesTime: 0 };
        known.set(block.key, placed);
      }
      gone.delete(placed);
      placed.block = block;
      placed.order = current.push(placed) - 1;
    }
    for (const placed of gone) {
      placed.frame = undefined;
      recordBlock(placed);
      recordBox(placed);
      yield;
    }
  }

  /** The part of the block that is in the window, as left, top, right and bottom. */
  function partInView({ frame, box }: Placed): number[] | undefined {
    const y = originY(frame) + box[1];
    if (!frame || y >= height || y + box[3] <= 0) return;
    const x = originX(frame) + box[0];
    if (x >= width || x + box[2] <= 0) return;
    return [Math.max(x, 0), Math.max(y, 0), Math.min(x + box[2], width), Math.min(y + box[3], height)];
  }

  /** A bar or menu that hides only part of a block matters while the pointer is on that part. */
  function mayHidePointer({ block }: Placed, part: number[]): boolean {
    const { x, y, target } = pointer;
    return (
      y >= part[1] &&
      y < part[3] &&
      x >= part[0] &&
      x < part[2] &&
      !!target &&
      !isRelated(target, block.element)
    );
  }

  function examine(placed: Placed, part: number[]): void {
    const { element, kind } = placed.block;
    const [left, top, right, bottom] = part;
    placed.isCovered =
      (mayHidePointer(placed, part) && isCoveredAt(element, pointer.x, pointer.y)) ||
      [0.5, 0.1, 0.9].every((way) =>
        isCoveredAt(element, left + (right - left) * way, top + (bottom - top) * way),
      );
    if (!placed.isExamined && kind !== FIGURE && kind !== TABLE) recordLines(placed);
    placed.isExamined = true;
  }

  function* measureAll(): Generator<void> {
    frames.restyle();
    for (const placed of current) {
      placed.isExamined = placed.isCovered = false;
      measure(placed);
      recordBlock(placed);
      const part = partInView(placed);
      if (part) examine(placed, part);
      recordBox(placed);
      yield;
    }
  }

  /** Examines what has come into view. One block that has moved unannounced means that others have. */
  function* look(): Generator<void> {
    let last: Placed | undefined;
    for (const placed of current.filter(partInView)) {
      const part = partInView(placed);
      last = placed;
      if (!part || (placed.isExamined && !placed.isCovered && !mayHidePointer(placed, part))) continue;
      if (measure(placed)) return yield* measureAll();
      examine(placed, part);
      recordBox(placed);
      yield;
    }
    if (last && measure(last)) yield* measureAll();
  }

  /** Brings the record up to date, pausing between blocks. */
  function* pass(depth: number, noticedAt: number): Generator<void> {
    since = noticedAt;
    if (depth === SEARCH) yield* search();
    if (depth > LOOK) [width, height] = [innerWidth, innerHeight];
    frames.measure(frames.page, performance.now(), since);
    yield* depth > LOOK ? measureAll() : look();
  }

  return { frames, pass };
}
