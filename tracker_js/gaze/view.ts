// All that gaze shows: a small indicator, and a dialog that fills the window during set-up.
import { element } from "../panel/dom";
import type { Point } from "./estimator/algebra";
import css from "./view.css";

type Buttons = Record<string, () => void>;

const buttonRow = (buttons: Buttons) =>
  element(
    "div",
    { class: "buttons" },
    ...Object.entries(buttons).map(([label, onclick]) =>
      Object.assign(element("button", {}, label), { onclick }),
    ),
  );

function place(marker: HTMLElement, [x, y]: Point): void {
  Object.assign(marker.style, { left: `${x}px`, top: `${y}px` });
}

/** Screen readers repeat a live region whenever it is written to. */
function write(region: HTMLElement, text: string): void {
  if (region.textContent !== text) region.textContent = text;
}

export class View {
  private host = document.createElement("readsense-gaze");
  private status = element("span", { role: "status" });
  private controls = element("div");
  private indicator = element("section", { "aria-label": "Webcam gaze" }, this.status, this.controls);
  private dialog = element("dialog", { "aria-label": "Webcam gaze set-up" });
  private advice = element("p", { class: "advice", role: "status" });
  private captionText = element("p", { class: "caption", role: "status" });
  private target = element("div", { class: "dot" });
  private gaze = element("div", { class: "ring" });

  constructor(
    private onCancel: () => void,
    /** Told whether the dialog hides the page. */
    private onCover: (isCovered: boolean) => void,
  ) {
    // Unlike a style element, a constructed sheet passes any Content Security Policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    const root = this.host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(this.indicator, this.dialog);
    this.dialog.oncancel = onCancel;
    // These keys work our buttons, and must not also turn the host's slides.
    root.addEventListener("keydown", (event) => {
      if (this.dialog.open || ["Enter", " "].includes((event as KeyboardEvent).key)) event.stopPropagation();
    });
    this.host.lang = "en";
    this.host.toggleAttribute("data-readsense-ignore");
    // Not in the body, which some sites replace on each route.
    document.documentElement.append(this.host);
  }

  indicate(light: "on" | "waiting" | "off", text: string, buttons: Buttons): void {
    if (this.status.textContent === text) return;
    this.indicator.className = `indicator ${light}`;
    this.status.textContent = text;
    if (this.controls.textContent === Object.keys(buttons).join("")) return;
    const hadFocus = this.controls.matches(":focus-within");
    this.controls.replaceChildren(buttonRow(buttons));
    if (hadFocus) this.controls.querySelector("button")?.focus();
  }

  card(title: string, text: string, buttons: Buttons, preview?: HTMLVideoElement): void {
    const seating = preview ? [element("div", { class: "preview" }, preview), this.advice] : [];
    const choices = buttonRow({ ...buttons, "Turn camera off": this.onCancel });
    const privacy = element(
      "p",
      { class: "small" },
      "No picture leaves this device. Only gaze points and blinks are sent.",
    );
    this.show(
      element(
        "div",
        { class: "card" },
        element("h2", {}, title),
        element("p", {}, text),
        ...seating,
        choices,
        privacy,
      ),
    );
    choices.querySelector("button")?.focus();
  }

  advise(text: string, isWell: boolean): void {
    write(this.advice, text);
    this.dialog.classList.toggle("well", isWell);
  }

  dot(at: Point): void {
    place(this.target, at);
    if (!this.target.isConnected)
      this.show(this.target, this.captionText, buttonRow({ Cancel: this.onCancel }));
  }

  caption(text: string): void {
    write(this.captionText, text);
  }

  ring(at: Point, radiusPx: number): void {
    place(this.gaze, at);
    this.gaze.style.width = `${2 * Math.min(radiusPx, 200)}px`;
    if (!this.gaze.isConnected) this.dialog.append(this.gaze);
  }

  closeDialog(): void {
    this.dialog.close();
    this.dialog.replaceChildren();
    this.onCover(false);
  }

  remove(): void {
    this.host.remove();
  }

  private show(...content: Node[]): void {
    this.dialog.replaceChildren(...content);
    if (!this.dialog.open) this.dialog.showModal();
    this.onCover(true);
  }
}
