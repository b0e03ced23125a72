// Frames: the parts of a page that move as one. See "Frames" in docs/wire-protocol.md.
import type { Visit } from "../visit";
import { FRAMES, SCROLL } from "../wire";

export interface Frame {
  id: number;
  parent?: Frame;
  /** The scroller or sticky part. */
  element?: HTMLElement;
  isSticky?: boolean;
  left: number;
  top: number;
  scrollX: number;
  scrollY: number;
  /** Of a scroller, under CSS transforms. */
  scale?: number;
  /** The reading in which it was last measured; 0 before the first. */
  reading: number;
}

const MAX_FRAMES = 250;

export const originX = (frame?: Frame): number =>
  frame ? originX(frame.parent) + frame.left - frame.scrollX : 0;
export const originY = (frame?: Frame): number =>
  frame ? originY(frame.parent) + frame.top - frame.scrollY : 0;

export function createFrames(visit: Visit) {
  const frames: Frame[] = [];
  const create = (parent?: Frame, element?: HTMLElement, isSticky?: boolean): Frame => {
    const frame = {
      id: frames.length,
      parent,
      element,
      isSticky,
      left: 0,
      top: 0,
      scrollX: 0,
      scrollY: 0,
      reading: 0,
    };
    frames.push(frame);
    return frame;
  };
  const page = create();
  const viewport = create();
  let contentFrames = new Map<Element, Frame | undefined>();
  let reading = 1;

  const nested = (parent: Frame, element: HTMLElement, isSticky: boolean): Frame =>
    frames.find(
      (frame) => frame.element === element && frame.parent === parent && frame.isSticky === isSticky,
    ) ?? (frames.length < MAX_FRAMES ? create(parent, element, isSticky) : parent);

  /** The frame that carries the element's content, or nothing if the element is folded shut around it. */
  function frameOf(element: Element | null): Frame | undefined {
    const root = document.documentElement;
    if (!element || element === root) return page;
    if (contentFrames.has(element)) return contentFrames.get(element);
    const box = element as HTMLElement;
    const { position, overflow } = getComputedStyle(box);
    // An element that is taken out of the flow escapes the scrollers between it and its containing block.
    const holder = position === "fixed" || position === "absolute" ? box.offsetParent : box.parentElement;
    let frame = position === "fixed" && (!holder || holder === document.body) ? viewport : frameOf(holder);
    if (frame && position === "sticky") frame = nested(frame, box, true);
    // The body's overflow belongs to the window, unless the root element has its own.
    const clips =
      overflow !== "visible" && (box !== document.body || getComputedStyle(root).overflow !== "visible");
    if (
      frame &&
      clips &&
      (box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1)
    ) {
      frame = box.clientHeight > 1 && box.clientWidth > 1 ? nested(frame, box, false) : undefined;
    }
    contentFrames.set(element, frame);
    return frame;
  }

  function setScroll(frame: Frame, time: number, x: number, y: number): void {
    const hasMoved =
      Math.round(x) !== Math.round(frame.scrollX) || Math.round(y) !== Math.round(frame.scrollY);
    frame.scrollX = x;
    frame.scrollY = y;
    if (visit.isNews(SCROLL, frame.id, "") || hasMoved) visit.add(SCROLL, [time, frame.id, x, y]);
  }

  function readScroll(frame: Frame, time: number): void {
    const { element, scale = 1 } = frame;
    if (element) setScroll(frame, time, element.scrollLeft * scale, element.scrollTop * scale);
    else setScroll(frame, time, scrollX, scrollY);
  }

  /** Records where the frame and those around it are now. A frame seen for the first time dates from `since`. */
  function measure(frame: Frame, now: number, since = now): void {
    const { element, parent } = frame;
    if (frame.reading === reading) return;
    const time = frame.reading ? now : since;
    frame.reading = reading;
    if (frame === page) readScroll(frame, time);
    if (!element || !parent) return;
    measure(parent, now, since);
    const { left, top, width, height } = element.getBoundingClientRect();
    const x = left - originX(parent);
    const y = top - originY(parent);
    if (frame.isSticky) {
      visit.set(FRAMES, [since, frame.id, parent.id, 0, 0, -1, 0], frame.id);
      setScroll(frame, time, -x, -y);
    } else {
      frame.scale = width / element.offsetWidth || 1;
      frame.left = x;
      frame.top = y;
      visit.set(FRAMES, [since, frame.id, parent.id, x, y, width, height], frame.id);
      readScroll(frame, time);
    }
  }

  return {
    page,
    frameOf,
    measure,

    /** Anything may have moved since the last measurement. */
    expire: () => reading++,

    /** Styles may have changed too. */
    restyle(): void {
      contentFrames = new Map();
    },

    scrolled(target: EventTarget | null, time: number): void {
      reading++;
      if (target === document) readScroll(page, time);
      for (let i = 2; i < frames.length; i++) {
        if (frames[i].isSticky) measure(frames[i], time);
        else if (frames[i].element === target) readScroll(frames[i], time);
      }
    },
  };
}
