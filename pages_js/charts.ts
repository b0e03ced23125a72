// Draws the figures that the `chart` template tag embeds, all in one style.
import { embeddedJson } from "./live";
import { asMesh, type Spheres } from "./spheres";

type Layout = Record<string, unknown>;
interface Plot extends HTMLElement {
  drawnFrom?: string;
}
declare const Plotly: { react(plot: Plot, data: object[], layout: Layout, config: object): Promise<Plot> };

const AXIS = { automargin: true, gridcolor: "#e8ecf0", zeroline: false, title: { standoff: 8 } };
const TEMPLATE = {
  layout: {
    font: { family: "system-ui, sans-serif", size: 12.5, color: "#1b2733" },
    colorway: ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"],
    margin: { l: 8, r: 8, t: 8, b: 8 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: { bgcolor: "#fff", font: { color: "#1b2733" } },
    xaxis: AXIS,
    yaxis: AXIS,
  },
};
const CONFIG = {
  responsive: true,
  displaylogo: false,
  scrollZoom: false,
  modeBarButtons: [["toImage"]],
};

let loading: Promise<unknown> | undefined;

/** Plotly is large, so only pages with a chart load it. */
function loadPlotly(): Promise<unknown> {
  loading ??= new Promise((resolve) => {
    const src = document.querySelector<HTMLElement>("[data-plotly]")?.dataset.plotly;
    const onerror = () => document.documentElement.classList.add("no-charts");
    document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror }));
  });
  return loading;
}

/** Starting WebGL blocks the page for a moment, so a 3D chart waits until it is about to be seen. */
const awaitingView = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) draw(target);
    }
  },
  { rootMargin: "200px" },
);

export async function drawCharts(): Promise<void> {
  awaitingView.disconnect();
  for (const chart of document.querySelectorAll("[data-chart]")) {
    if (JSON.parse(embeddedJson(chart)).layout.scene) awaitingView.observe(chart);
    else await draw(chart);
  }
}

async function draw(chart: Element): Promise<void> {
  await loadPlotly();
  const plot = (chart.querySelector(":scope > div") ??
    chart.appendChild(document.createElement("div"))) as Plot;
  const json = embeddedJson(chart);
  if (plot.drawnFrom === json) return;
  plot.drawnFrom = json;
  const { data, layout } = JSON.parse(json);
  // On a touch screen, dragging must scroll the page.
  const dragmode = matchMedia("(pointer: coarse)").matches && !layout.scene ? false : undefined;
  const traces = data.map((trace: Spheres) => (trace.type === "spheres" ? asMesh(trace) : trace));
  await Plotly.react(plot, traces, { template: TEMPLATE, uirevision: "kept", dragmode, ...layout }, CONFIG);
}
