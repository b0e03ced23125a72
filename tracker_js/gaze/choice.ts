// The panel's question about webcam gaze. This file is all of gaze that loads before the reader says yes.
import type { Consent } from "../consent/consent";
import { ignore, listen } from "../guard";
import { element } from "../panel/dom";
import type { Panel } from "../panel/panel";
import { loadModule } from "../tag";
import type { Follower } from "./follower";
import { DECLINED, readerStore, SAVED, STOPPED } from "./storage";

const NOTICE =
  "Your camera can estimate which paragraph you look at. No picture leaves this device: only gaze points, " +
  "blinks and their quality. Course staff see them with your reading, never as a measure of interest or " +
  "attention. Saying no costs you nothing, and withdrawing hides your gaze from staff.";

export function offerGaze(consent: Consent, panel: Panel): void {
  const { recorder } = consent;
  const store = readerStore(consent);
  let follower: Promise<Follower | undefined> | undefined;
  let shown = "";

  const isOffered = () => !!(consent.session?.course.gaze && consent.session.activity);
  const isAgreed = () => isOffered() && !!consent.session?.gaze && !store.get(DECLINED);

  async function agree(): Promise<void> {
    store.set(DECLINED);
    await consent.agree(true);
    panel.close();
  }

  /** The camera stops at once, here and in other tabs, even if the server cannot be told until later. */
  async function decline(): Promise<void> {
    store.set(DECLINED, "1");
    review();
    await consent.agree(false).catch(() => {
      throw new Error("The camera is off. ReadSense could not be told yet, and will be on your next visit.");
    });
  }

  function draw(state: "agreed" | "open" | "declined" | "absent"): void {
    if (state === shown) return;
    shown = state;
    const notice = element("p", {}, NOTICE);
    const choices = (...buttons: Node[]) => element("div", { class: "choices" }, ...buttons);
    const yes = () => panel.button("Use my camera", agree);
    const folded = (title: string, ...content: Node[]) =>
      element("details", {}, element("summary", {}, title), ...content);
    const content = {
      absent: () => [],
      open: () => [
        element("p", {}, element("strong", {}, "Add webcam gaze? It is optional.")),
        notice,
        choices(
          yes(),
          panel.button("No camera", () => decline().then(() => panel.close())),
        ),
      ],
      declined: () => [folded("Webcam gaze is off", notice, choices(yes()))],
      agreed: () => [
        folded("You share webcam gaze", notice),
        choices(panel.button("Withdraw webcam gaze", decline)),
      ],
    };
    panel.extras.replaceChildren(...content[state]());
  }

  function review(): void {
    const { session } = consent;
    if (!session) return;
    if (session.gaze === false || store.get(DECLINED)) for (const name of [SAVED, STOPPED]) store.set(name);
    if (session.gaze === false) store.set(DECLINED);
    draw(!isOffered() ? "absent" : isAgreed() ? "agreed" : session.gaze === null ? "open" : "declined");
    if (isAgreed())
      follower ??= loadModule<typeof import("../entries/gaze.module")>(consent.tag, "gaze")
        .then(({ Follower }) => new Follower(consent))
        .catch(() => {
          panel.open();
          panel.say("Webcam gaze could not be loaded on this page. The rest of ReadSense goes on.");
          return undefined;
        });
    follower?.then((loaded) => loaded?.review(isAgreed())).catch(ignore);
  }

  let hasRetold = false;
  recorder.listeners.add(() => {
    review();
    if (hasRetold || !consent.session?.activity) return;
    hasRetold = true;
    if (consent.session.gaze && store.get(DECLINED)) consent.agree(false).catch(ignore);
  });
  listen(window, "storage", review);
}
