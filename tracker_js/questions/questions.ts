// The button in the corner, and the dialog in which a student rates and then answers.
import type { Consent } from "../consent/consent";
import { tokenFromPopup } from "../consent/sign-in";
import { listen } from "../guard";
import { attachCorner, element } from "../panel/dom";
import panelStyles from "../panel/panel.css";
import { showBlock } from "./place";
import styles from "./questions.css";
import { type Sheet, unanswered } from "./sheet";
import { type Actions, answerStep, ratingStep, resultStep, type Step, signInStep } from "./steps";

const NEAR_END_PX = 120;

export class Questions implements Actions {
  /** Choices made but not yet sent, by question. They survive closing the dialog to look at the text. */
  readonly picked = new Map<number, string>();

  private readonly host = document.createElement("readsense-questions");
  private readonly button = element("button", { class: "opener", "aria-haspopup": "dialog" });
  private readonly dialog = element("dialog", { "aria-labelledby": "title" });
  private readonly heading = element("h2", { id: "title", tabindex: "-1" });
  private readonly status = element("p", { role: "alert", class: "status" });
  private page = "";
  private sheet: Sheet | null = null;
  private isBusy = false;

  constructor(private readonly consent: Consent) {
    attachCorner(this.host, panelStyles + styles, this.button, this.dialog);

    listen(this.button, "click", () => this.open());
    listen(window, "scroll", () => this.noticeEnd());
    // These keys work our controls, and must not also turn the host's slides.
    this.dialog.addEventListener("keydown", (event) => event.stopPropagation());
    // Answering is not reading: the visit ends here, and what follows it is told apart as rereading.
    const { recorder } = consent;
    recorder.listeners.add(() => this.dialog.open && recorder.recording && recorder.stop());
    listen(this.dialog, "close", () => consent.session?.activity && consent.refresh());
  }

  show(page: string, sheet: Sheet | null): void {
    if (page !== this.page) this.dialog.close();
    this.page = page;
    this.sheet = sheet;
    if (!sheet) {
      this.dialog.close();
      this.host.remove();
      return;
    }
    if (!this.host.isConnected) document.body.after(this.host);
    const left = unanswered(sheet);
    const label = left ? `Questions (${left})` : sheet.count ? "Your answers" : "Rate this reading";
    this.button.textContent = label;
    this.noticeEnd();
    if (this.dialog.open) this.draw();
  }

  /** Returns whether there was anything to open. */
  open(): boolean {
    if (!this.sheet) return false;
    if (!this.dialog.open) this.dialog.showModal();
    this.consent.recorder.stop();
    this.draw();
    return true;
  }

  close(): void {
    this.dialog.close();
  }

  signIn(): void {
    tokenFromPopup(this.consent.tag)
      .then((token) => this.become(token))
      .catch((error: Error) => this.status.replaceChildren(error.message));
  }

  rate(step: number): void {
    this.work(async () => {
      const { token } = await this.send("rating", { step });
      if (token && !this.consent.session?.token) await this.become(token);
    });
  }

  rateAgain(): void {
    this.draw(ratingStep(this.sheet as Sheet, this));
  }

  answer(): void {
    const open = this.sheet?.questions.filter(({ feedback }) => !feedback) ?? [];
    const choices = Object.fromEntries(open.map(({ id }) => [id, this.picked.get(id)]));
    this.work(() =>
      this.send("answers", { choices }).catch(async (error) => {
        await this.send("questions", {}); // They may have been edited meanwhile
        throw error;
      }),
    );
  }

  reread(blockKey: string): void {
    this.close();
    showBlock(blockKey);
  }

  /** A stranger who had said no to recording is not asked again on getting a name or a number. */
  private async become(token: string): Promise<void> {
    const { consent } = this;
    const hadDeclined = consent.session?.activity === false;
    await consent.signIn(token);
    if (hadDeclined && consent.session?.activity === null) await consent.decline();
  }

  private async send(path: string, body: object): Promise<{ token?: string }> {
    const { page, consent } = this;
    const sent = { token: consent.session?.token, page, ...body };
    const reply = await consent.ask<{ sheet: Sheet | null; token?: string }>(path, sent);
    if (page === this.page) this.show(page, reply.sheet);
    return reply;
  }

  private work(action: () => Promise<unknown>): void {
    if (this.isBusy) return;
    this.isBusy = true;
    action()
      .catch((error: Error) => this.status.replaceChildren(error.message))
      .finally(() => {
        this.isBusy = false;
      });
  }

  private step(): Step {
    const sheet = this.sheet as Sheet;
    const { session } = this.consent;
    if (!session?.token && !session?.course.anonymous) return signInStep(this);
    if (!sheet.rating) return ratingStep(sheet, this);
    return unanswered(sheet) ? answerStep(sheet, this) : resultStep(sheet, this);
  }

  private draw({ title, content } = this.step()): void {
    const close = element("button", { class: "close", "aria-label": "Close" }, "×");
    listen(close, "click", () => this.close());
    this.heading.textContent = title;
    this.status.replaceChildren();
    this.dialog.replaceChildren(
      element("div", { class: "head" }, this.heading, close),
      ...content,
      this.status,
    );
    this.heading.focus();
    this.dialog.scrollTop = 0;
  }

  /** The button stays quiet until the reader nears the end with something left to do. */
  private noticeEnd(): void {
    const isAtEnd = scrollY + innerHeight > document.documentElement.scrollHeight - NEAR_END_PX;
    const isDue = !!this.sheet && (!this.sheet.rating || unanswered(this.sheet) > 0);
    this.button.classList.toggle("due", isAtEnd && isDue);
  }
}
