// Mouse, pen and first finger: every sample that the browser has, and clicks.
import { listen } from "./guard";
import type { Pointer } from "./page/layout";
import type { Visit } from "./visit";
import { ACTIONS, MOUSE, PEN, TOUCH } from "./wire";

const CLICK = 0;
const GONE = 1;

/**
 * Moves wait in a queue, since reading many at once is several times cheaper than reading each as it comes.
 * Returns the function that records them. `onActivity` is told if the pointer has crossed onto another element.
 */
export function watchInput(
  visit: Visit,
  pointer: Pointer,
  onActivity: (hasCrossed?: boolean) => void,
  signal: AbortSignal,
): () => void {
  const moves: PointerEvent[] = [];
  let kind = MOUSE;
  /** Once a finger or pen scrolls the page, its pointer events end and only its touch events go on. */
  let isScrolling = false;

  function sample(time: number, { clientX, clientY }: PointerEvent | Touch): void {
    pointer.x = clientX;
    pointer.y = clientY;
    visit.add(kind, [time, clientX, clientY]);
    visit.sealIfFull();
  }

  function recordMoves(): void {
    for (const event of moves.splice(0)) {
      if (!event.isPrimary) continue;
      const { pointerType } = event;
      kind = pointerType === "touch" ? TOUCH : pointerType === "pen" ? PEN : MOUSE;
      isScrolling = false;
      // The browser sends one event a frame, with the moves in between folded into it.
      const folded = event.getCoalescedEvents?.();
      for (const move of folded?.length > 1 ? folded : [event]) sample(move.timeStamp, move);
    }
  }

  function gone(time: number): void {
    visit.add(ACTIONS, [time, GONE, pointer.x, pointer.y]);
    pointer.target = undefined;
    isScrolling = false;
    onActivity(true);
  }

  function afterMoves<E extends Event>(handler: (event: E) => unknown) {
    return (event: E) => {
      recordMoves();
      handler(event);
    };
  }

  const on = <E extends Event>(types: string, handler: (event: E) => unknown) =>
    listen(window, types, afterMoves(handler), signal);

  listen(
    window,
    "pointermove pointerdown",
    (event: PointerEvent) => {
      const target = event.target as Node;
      moves.push(event);
      onActivity(target !== pointer.target);
      pointer.target = target;
    },
    signal,
  );
  on("pointercancel", (event: PointerEvent) => {
    isScrolling ||= event.isPrimary && kind !== MOUSE;
    pointer.target = undefined;
  });
  on("touchmove", (event: TouchEvent) => isScrolling && sample(event.timeStamp, event.touches[0]));
  on(
    "touchend touchcancel",
    (event: TouchEvent) => isScrolling && !event.touches.length && gone(event.timeStamp),
  );
  // Not capturing, or it would run for every element that the pointer leaves.
  listen(
    document.documentElement,
    "pointerleave",
    afterMoves((event: PointerEvent) => event.isPrimary && !isScrolling && gone(event.timeStamp)),
    signal,
    false,
  );
  // A click made by a key or a script has no place, and a count of 0.
  on(
    "click",
    (event: MouseEvent) =>
      event.detail && visit.add(ACTIONS, [event.timeStamp, CLICK, event.clientX, event.clientY]),
  );
  // Only that someone is there: the key itself is never looked at.
  on("keydown", () => onActivity());
  return recordMoves;
}
