import { listen } from "../guard";

export type Child = Node | string | false | null | undefined;

/** Builds elements without parsing HTML, so text stays text and Trusted Types policies are met. */
export function element<Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Name] {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children.filter((child): child is Node | string => !!child));
  return made;
}

/** Gives the host a shadow root, with the parts in a corner of the screen. */
export function attachCorner(host: HTMLElement, styles: string, ...parts: Child[]): ShadowRoot {
  // A constructed sheet is no inline style, so a strict policy allows it.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  const corner = element("div", { class: "corner", lang: "en", dir: "ltr" }, ...parts);
  root.append(corner);
  // A phone shrinks a page that was not made for it, and would shrink our parts too.
  const enlarge = () =>
    corner.style.setProperty("--size", `${Math.max(1, 1 / (visualViewport?.scale ?? 1))}`);
  listen(visualViewport, "resize", enlarge);
  requestAnimationFrame(enlarge);
  return root;
}
