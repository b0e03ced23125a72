// The badge, and the panel that opens from it.
import type { Consent, Session } from "../consent/consent";
import { listen } from "../guard";
import { attachCorner, type Child, element } from "./dom";
import styles from "./panel.css";
import { viewOf } from "./views";

const OPEN_HASH = "#readsense";

export class Panel {
  /** Further controls, shown while the reader is recorded. They stay in place when the panel is redrawn. */
  readonly extras = element("div", { class: "extras" });
  /** Shielded from the host's styles. */
  readonly root: ShadowRoot;

  private readonly host = document.createElement("readsense-panel");
  private readonly badge = element("button", {
    class: "badge",
    "aria-controls": "panel",
    "aria-expanded": "false",
  });
  private readonly dialog = element("section", {
    id: "panel",
    role: "dialog",
    "aria-labelledby": "title",
    hidden: "",
  });
  private readonly status = element("p", { role: "status", class: "status" });
  private readonly heading = element("h2", { id: "title", tabindex: "-1" });
  // Slide decks rewrite the fragment before the session arrives.
  private readonly wasAskedFor = location.hash === OPEN_HASH;
  private shown?: Session;

  constructor(private readonly consent: Consent) {
    this.root = attachCorner(this.host, styles, this.dialog, this.badge);

    listen(this.badge, "click", () => (this.dialog.hidden ? this.open() : this.close()));
    listen(window, "hashchange", () => location.hash === OPEN_HASH && this.shown && this.open());
    this.root.addEventListener("keydown", (event) => {
      const { key } = event as KeyboardEvent;
      if (key === "Escape") this.close();
      // These keys work our buttons, and must not also turn the host's slides.
      if (key === "Escape" || key === "Enter" || key === " ") event.stopPropagation();
    });
  }

  update(): void {
    const { session } = this.consent;
    if (!session) return;
    const isFirst = !this.shown;
    const isAsking = session.activity === null && session.role !== "staff";
    // Beside the body, where the host's layout and selectors do not reach. A question comes first in tab order.
    if (!this.host.isConnected) document.body[isAsking ? "before" : "after"](this.host);
    if (session === this.shown) return;
    this.shown = session;
    this.draw(session);
    if (isFirst && this.wasAskedFor) this.open();
    else if (isFirst && isAsking) this.show(true);
  }

  open(): void {
    this.show(true);
    this.heading.focus();
  }

  close(): void {
    const hadFocus = this.root.activeElement;
    this.show(false);
    this.say();
    if (hadFocus) this.badge.focus();
  }

  /** Shows a message, which screen readers announce. */
  say(...message: Child[]): void {
    this.status.replaceChildren(...element("p", {}, ...message).childNodes);
  }

  /** The panel shows the message of any error that the action throws. */
  button(label: string, action: () => Promise<void>, style = "choice"): HTMLButtonElement {
    const button = element("button", { class: style }, label);
    // A sign-in window can be closed without an answer, so a pending action blocks only a double click.
    listen(button, "click", (event: MouseEvent) => {
      if (event.detail > 1) return;
      this.say();
      action().catch((error: Error) => this.say(error.message));
    });
    return button;
  }

  private show(isOpen: boolean): void {
    this.dialog.hidden = !isOpen;
    this.badge.setAttribute("aria-expanded", `${isOpen}`);
  }

  private draw(session: Session): void {
    const view = viewOf(session, this.consent, this);
    const hadFocus = this.dialog.contains(this.root.activeElement);
    const close = element("button", { class: "close", "aria-label": "Close" }, "×");
    listen(close, "click", () => this.close());

    this.badge.textContent = view.badge;
    this.badge.setAttribute(
      "aria-label",
      view.badge === "ReadSense" ? view.badge : `ReadSense: ${view.badge}`,
    );
    this.badge.classList.toggle("on", !!session.activity && session.role !== "staff");
    this.heading.textContent = view.title;
    this.dialog.replaceChildren(
      element("div", { class: "head" }, this.heading, close),
      element(
        "div",
        { class: "text", tabindex: "0", role: "group", "aria-labelledby": "title" },
        ...view.text,
      ),
      this.status,
      element("div", { class: "choices" }, ...view.choices),
      element("div", { class: "foot" }, ...view.footer),
    );
    if (hadFocus) this.heading.focus();
  }
}
