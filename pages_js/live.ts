// Keeps an open page up to date. The server's side is readsense_site/web/live.py.
const POLL_MS = 700;
const FRESH = "readsense:fresh";

/** Runs now, and again whenever live parts have been replaced. */
export function onFreshContent(action: () => void): void {
  action();
  document.addEventListener(FRESH, action);
}

/** The JSON that `json_script` put directly inside an element, as text. */
export function embeddedJson(element: Element): string {
  return element.querySelector(":scope > script")?.textContent ?? "null";
}

export async function followRevision(): Promise<void> {
  while (document.body.dataset.revision) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    // A failed poll means that the server is restarting or the network is down; the next one tries again.
    if (!document.hidden) await refresh().catch(() => {});
  }
}

async function refresh(): Promise<void> {
  const headers = { "X-Revision": document.body.dataset.revision ?? "" };
  const response = await fetch(location.href, { headers });
  if (response.status === 404 || response.redirected) return location.reload();
  if (response.status !== 200) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const [parts, freshParts] = [liveParts(document), liveParts(fresh)];
  if ([...parts.keys()].join() !== [...freshParts.keys()].join()) return location.reload();
  for (const [name, part] of parts) replace(part, freshParts.get(name) as HTMLElement);
  document.body.dataset.revision = fresh.body.dataset.revision ?? "";
  document.dispatchEvent(new Event(FRESH));
}

function liveParts(page: Document): Map<string | undefined, HTMLElement> {
  return new Map(
    [...page.querySelectorAll<HTMLElement>("[data-live]")].map((part) => [part.dataset.live, part]),
  );
}

const FOCUSABLE = "a, button, input, select, summary, [tabindex]";

/** Drawn charts and the keyboard's place survive the swap. */
function replace(part: HTMLElement, fresh: HTMLElement): void {
  const focusIndex = [...part.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement as Element);
  for (const chart of fresh.querySelectorAll<HTMLElement>("[data-chart]")) {
    const drawn = part.querySelector(`[data-chart="${chart.dataset.chart}"] > div`);
    if (drawn) chart.append(drawn);
  }
  part.replaceChildren(...fresh.childNodes);
  part.querySelectorAll<HTMLElement>(FOCUSABLE)[focusIndex]?.focus({ preventScroll: true });
}
