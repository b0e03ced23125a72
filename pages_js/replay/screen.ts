// Draws the reader's screen at one moment, from recorded geometry alone.
import { between, byOwner, latest, type Recording, type Row } from "./recording";
import { drawScanPath } from "./scan-path";

const TRAIL_MS = 1500;
const VIEWPORT_FRAME = 1;

type Point = [x: number, y: number];

export class Screen {
  private readonly boxes: Map<number, Row[]>;
  private readonly lines: Map<number, Row[]>;
  private readonly frames: Map<number, Row[]>;
  private readonly scroll: Map<number, Row[]>;

  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly recording: Recording,
  ) {
    this.boxes = byOwner(recording.boxes);
    this.lines = byOwner(recording.lines);
    this.frames = byOwner(recording.frames);
    this.scroll = byOwner(recording.scroll);
  }

  draw(ms: number, readBlock: number): void {
    const { pen, recording } = this;
    const { canvas } = pen;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const viewport = latest(recording.viewport, ms) ?? recording.viewport[0];
    if (!viewport) return;
    const [left, top, width, height] = viewport.slice(3);
    const scale = 0.96 * Math.min(canvas.width / width, canvas.height / height);
    pen.translate(canvas.width / 2, canvas.height / 2);
    pen.scale(scale, scale);
    pen.translate(-left - width / 2, -top - height / 2);
    this.clip(left, top, width, height);
    pen.fillStyle = "#fff";
    pen.fill();
    for (const [block, rows] of this.boxes) {
      const [, , , frame, x, y, w, h] = latest(rows, ms) ?? [];
      if (!w) continue;
      pen.save();
      const [originX, originY] = this.enter(frame, ms);
      if (originY + y < top + height && originY + y + h > top) {
        pen.translate(originX + x, originY + y);
        this.drawBlock(block, ms, w, h, block === readBlock);
      }
      pen.restore();
    }
    drawScanPath(pen, recording, ms, devicePixelRatio / scale);
    this.drawPointer(ms, devicePixelRatio / scale);
  }

  private clip(...box: [number, number, number, number]): void {
    this.pen.beginPath();
    this.pen.rect(...box);
    this.pen.clip();
  }

  /** Clips to a frame and those around it, and gives its origin in the viewport. */
  private enter(frame: number, ms: number): Point {
    if (frame === VIEWPORT_FRAME) return [0, 0];
    const [, , scrollX = 0, scrollY = 0] = latest(this.scroll.get(frame) ?? [], ms) ?? [];
    const box = latest(this.frames.get(frame) ?? [], ms);
    if (!box) return [-scrollX, -scrollY];
    const [, , parent, left, top, width, height] = box;
    const [x, y] = this.enter(parent, ms);
    if (width >= 0) this.clip(x + left, y + top, width, height);
    return [x + left - scrollX, y + top - scrollY];
  }

  private drawBlock(block: number, ms: number, width: number, height: number, isRead: boolean): void {
    const { pen, recording } = this;
    pen.fillStyle = isRead ? "#e5f1f9" : "#f4f6f8";
    const all = this.lines.get(block) ?? [];
    const setMs = (latest(all, ms) ?? all[0])?.[0];
    const lines = between(all, setMs - 1, setMs);
    if (isRead || !lines.length || !recording.is_text[block]) pen.fillRect(-4, -2, width + 8, height + 4);

    // Only the lines' boxes were recorded, so known text is shared out between them by width.
    const text = recording.texts[block];
    const runPx = lines.reduce((sum, line) => sum + line[4], 0);
    let [passedPx, start] = [0, 0];
    pen.fillStyle = text ? "#1b2733" : "#c5cdd5";
    pen.textBaseline = "middle";
    for (const [, , x, y, w, h] of lines) {
      passedPx += w;
      const ideal = Math.round((text.length * passedPx) / runPx);
      const space = text.indexOf(" ", ideal - 3);
      const end = space >= 0 && space < ideal + 12 ? space + 1 : ideal;
      pen.font = `${recording.is_heading[block] ? 650 : 400} ${Math.min(h, 60) * 0.72}px system-ui`;
      if (text) pen.fillText(text.slice(start, end), x, y + h / 2, w);
      else pen.fillRect(x, y + h * 0.28, w, h * 0.44);
      start = end;
    }
  }

  private drawPointer(ms: number, pixel: number): void {
    const { pen, recording } = this;
    const goneMs = latest(recording.gone, ms)?.[0] ?? -1;
    const circle = (x: number, y: number, radiusPx: number) => {
      pen.beginPath();
      pen.arc(x, y, radiusPx * pixel, 0, 2 * Math.PI);
    };
    pen.strokeStyle = pen.fillStyle = "#d55e00";
    pen.lineWidth = 2 * pixel;
    pen.beginPath();
    for (const [, x, y] of between(recording.pointer, Math.max(ms - TRAIL_MS, goneMs), ms)) pen.lineTo(x, y);
    pen.stroke();
    for (const [, x, y] of between(recording.clicks, ms - TRAIL_MS, ms)) {
      circle(x, y, 14);
      pen.stroke();
    }
    const [atMs, x, y] = latest(recording.pointer, ms) ?? [];
    if (atMs > goneMs) {
      circle(x, y, 6);
      pen.fill();
    }
  }
}
