// Lays a block's heat along its lines as they are drawn here, whatever screens it was recorded on.
// It is plain elements inside the block: they scroll and scale with it, and a sandboxed frame shows no canvas.
import { lineBoxes } from "../../tracker_js/lines";
import { SHEET } from "./nearby";
import { CELLS, gradient, SIDE } from "./shades";

const MARK = "data-readsense-heat";
const CHILDLESS = "img, svg, canvas, video, picture, math";

export function clearHeat(root: ParentNode): void {
  for (const old of root.querySelectorAll(`[${MARK}]`)) old.remove();
}

/** Measures now, and returns the step that draws, so that many blocks cost one layout. */
export function planHeat(block: Element, levels: number[], isText: boolean): () => void {
  // A PDF's blocks may be turned, unlike their sheet.
  const host = (block.closest(SHEET) ??
    (block.matches(CHILDLESS) ? block.parentElement : block)) as HTMLElement;
  const style = getComputedStyle(block);
  const isStatic = getComputedStyle(host).position === "static";
  const frame = host.getBoundingClientRect();
  const scale = frame.width / host.offsetWidth || 1;
  const [left, top] = [host.clientLeft - host.scrollLeft, host.clientTop - host.scrollTop];
  // Dark text stays dark under a multiplied colour. On a dark page, that would hide the heat.
  const isDarkText = Number(style.color.match(/[\d.]+/g)?.[1]) < 140;
  const blend = (isText && isDarkText) || host.matches(SHEET) ? "multiply" : "normal";
  const lines = isText ? lineBoxes(block) : [];
  const strips = lines.length
    ? alongLines(lines, levels, style.direction === "rtl")
    : overBox(block.getBoundingClientRect(), levels);

  return () => {
    if (!frame.width) return;
    if (isStatic) host.style.position = "relative";
    for (const [box, background] of strips) {
      const strip = host.appendChild(host.ownerDocument.createElement("span"));
      strip.setAttribute(MARK, "");
      strip.style.cssText = `all: initial; position: absolute; pointer-events: none;
        mix-blend-mode: ${blend}; filter: blur(${lines.length ? 1.5 : 7}px);
        left: ${(box.x - frame.x) / scale - left}px; top: ${(box.y - frame.y) / scale - top}px;
        width: ${box.width / scale}px; height: ${box.height / scale}px; background: ${background}`;
    }
  };
}

function alongLines(lines: DOMRect[], levels: number[], isRtl: boolean): [DOMRect, string][] {
  const runPx = lines.reduce((sum, line) => sum + line.width, 0);
  let passedPx = 0;
  return lines.map((line) => {
    const stops = Math.ceil((2 * CELLS * line.width) / runPx) + 1;
    const along = Array.from(
      { length: stops },
      (_, stop) => (passedPx + (line.width * stop) / (stops - 1)) / runPx,
    );
    passedPx += line.width;
    const onLine = along.map((fraction) => levels[Math.min(Math.floor(fraction * CELLS), CELLS - 1)]);
    return [line, gradient(onLine, isRtl ? "left" : "right")];
  });
}

function overBox({ x, y, width, height }: DOMRect, levels: number[]): [DOMRect, string][] {
  return Array.from({ length: SIDE }, (_, row) => [
    new DOMRect(x, y + (row * height) / SIDE, width, height / SIDE),
    gradient(levels.slice(row * SIDE, (row + 1) * SIDE)),
  ]);
}
