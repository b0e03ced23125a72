// The heat map panel, templates/dashboards/heat.html.

import { followView, isFarOff } from "../heat/nearby";
import { clearHeat, planHeat } from "../heat/overlay";
import { gradient, perWord, scaleTop } from "../heat/shades";
import { embeddedJson, onFreshContent } from "../live";

interface Heat {
  layers: Record<string, Record<number, number[]>>;
  blocks: [key: string, id: number, words: number, isText: boolean][];
}

// Below this, the page is laid out for the narrow frame rather than shrunk into it.
const LEAST_SCALED_WIDTH_PX = 600;

const panel = document.querySelector("[data-heat]");
const part = <Kind extends HTMLElement>(selector: string) => panel?.querySelector(selector) as Kind;

function fitFrame(frame: HTMLIFrameElement): void {
  const roomPx = part(".document").clientWidth;
  // Slides are made for one width, so they are shrunk on any screen.
  const reflows =
    roomPx < LEAST_SCALED_WIDTH_PX && !frame.contentDocument?.querySelector("[data-readsense-unfolded]");
  const scale = reflows ? 1 : Math.min(1, roomPx / Number(frame.dataset.width));
  frame.style.cssText = `width: ${100 / scale}%; height: ${100 / scale}%; transform: scale(${scale})`;
}

function paint(): void {
  const frame = panel?.querySelector("iframe");
  if (frame) fitFrame(frame);
  const root = frame ? frame.contentDocument : part(".outline");
  if (!root) return;
  const { layers, blocks }: Heat = JSON.parse(embeddedJson(part("[data-layers]")));
  const gaze = part<HTMLInputElement>("[name=layer][value=gaze]");
  (gaze.parentElement as HTMLElement).style.display = layers.gaze ? "" : "none";
  if (gaze.checked && !layers.gaze) part<HTMLInputElement>("[name=layer]").checked = true;
  const choice = part<HTMLInputElement>("[name=layer]:checked");
  const warm = blocks.flatMap(([key, id, words, isText]) => {
    const cells = layers[choice.value]?.[id];
    // Time in view is the same at every word of a line, so it needs no scaling by length.
    return cells
      ? { key, isText, values: choice.value === "view" ? cells : perWord(cells, words, isText) }
      : [];
  });
  const top = scaleTop(warm.map(({ values }) => values));
  part(".scale").style.background = gradient([0, 0.25, 0.5, 0.75, 1]);
  part("[data-legend]").textContent = top
    ? `0 to ${Number(top.toPrecision(2))} ${choice.dataset.unit}.`
    : "None recorded.";

  clearHeat(root);
  const marked = [...root.querySelectorAll("[data-readsense-block]")];
  const elements = new Map(marked.map((element) => [element.getAttribute("data-readsense-block"), element]));
  const steps = warm.flatMap(({ key, isText, values }) => {
    const element = elements.get(key);
    const levels = values.map((value) => value / top);
    return element && !isFarOff(element) ? planHeat(element, levels, isText) : [];
  });
  for (const draw of steps) draw();
}

if (panel) {
  onFreshContent(paint);
  panel.addEventListener("change", paint);
  new ResizeObserver(paint).observe(part(".document"));
  const frame = panel.querySelector("iframe");
  const adopt = () => {
    frame?.contentDocument?.addEventListener("toggle", paint, true);
    if (frame?.contentDocument) followView(frame.contentDocument, paint);
    paint();
  };
  frame?.addEventListener("load", adopt);
  adopt();
}
