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

export function createLayout(visit: Visit, pointer: Pointer, lastRoute: LastRoute) {
  const frames = createFrames(visit);
  const known = new Map<string, Placed>();
  const range = new Range();
  let current: Placed[] = [];
  /** The time given to this pass's rows: when the change was noticed, not when it was measured. */
  let since = 0;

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

  function recordLines(placed: Placed, frame: Frame): void {
    const { id, block, box } = placed;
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
      const scrollsItself = frame.element === content && !frame.isSticky;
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
    current = [];
    for (const block of blocks) {
      const placed = known.get(block.key) ?? { id: known.size, order: 0, block, box: [], linesTime: 0 };
      if (placed.id >= MAX_BLOCKS) continue;
      known.set(block.key, placed);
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

  /** Examines a block if it is in view. Returns whether it turned out to have moved. */
  function look(placed: Placed, width: number, height: number, checkAll: boolean): boolean {
    const { frame, box, block, isExamined } = placed;
    if (!frame) return false;
    const x = originX(frame) + box[0];
    const y = originY(frame) + box[1];
    if (y >= height || y + box[3] <= 0 || x >= width || x + box[2] <= 0) return false;
    const left = Math.max(x, 0);
    const top = Math.max(y, 0);
    const right = Math.min(x + box[2], width);
    const bottom = Math.min(y + box[3], height);
    // A bar or menu that hides only part of the block matters while the pointer is on that part.
    const isUnderPointer = pointer.x >= left && pointer.x < right && pointer.y >= top && pointer.y < bottom;
    const isInDoubt = isUnderPointer && !!pointer.target && !isRelated(pointer.target, block.element);
    if (isExamined && !isInDoubt && !placed.isCovered) return checkAll && measure(placed);
    if (measure(placed)) return true;
    placed.isExamined = true;
    placed.isCovered =
      (isInDoubt && isCoveredAt(block.element, pointer.x, pointer.y)) ||
      [0.5, 0.1, 0.9].every((part) =>
        isCoveredAt(block.element, left + (right - left) * part, top + (bottom - top) * part),
      );
    if (!isExamined && block.kind !== FIGURE && block.kind !== TABLE) recordLines(placed, frame);
    return false;
  }

  /** Brings the record up to date, pausing between blocks. */
  function* pass(depth: number, noticedAt: number, checkAll: boolean): Generator<void> {
    since = noticedAt;
    if (depth === SEARCH) yield* search();
    const width = innerWidth;
    const height = innerHeight;
    frames.measure(frames.page, performance.now(), since);
    if (depth > LOOK) frames.restyle();
    for (const placed of current) {
      if (depth > LOOK) {
        placed.isExamined = placed.isCovered = false;
        measure(placed);
        look(placed, width, height, false);
        recordBlock(placed);
      } else {
        const wasSettled = placed.isExamined && !placed.isCovered;
        // One block that moved unannounced means that others did.
        if (look(placed, width, height, checkAll)) return yield* pass(MEASURE, noticedAt, false);
        if (!placed.isExamined || (wasSettled && !placed.isCovered)) continue;
      }
      recordBox(placed);
      yield;
    }
  }

  return { frames, pass };
}
