// Consent and its panel. Nothing is recorded unless this has loaded, so a reader can always withdraw.
import { Consent } from "../consent/consent";
import { offerGaze } from "../gaze/choice";
import { listen } from "../guard";
import { Panel } from "../panel/panel";
import { offerQuestions } from "../questions/offer";
import type { createRecorder } from "../recorder";
import { pageNamer, type Tag } from "../tag";

export function start(tag: Tag, create: typeof createRecorder): void {
  const recorder = create(tag.server, pageNamer(tag));
  const consent = new Consent(tag, recorder);
  const panel = new Panel(consent);
  offerGaze(consent, panel);
  recorder.listeners.add(() => panel.update());
  offerQuestions(consent);
  if (document.readyState === "loading") listen(document, "DOMContentLoaded", () => consent.refresh());
  else consent.refresh();
}
