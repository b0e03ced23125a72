// Asks whether this page has questions, and loads them only if it does. Also gives the page its API.
import type { Consent } from "../consent/consent";
import { ignore, later, listen } from "../guard";
import { loadModule, pageName } from "../tag";
import type { Questions } from "./questions";
import type { Sheet } from "./sheet";

const PLACE = "#readsense-at=";

interface Guidance {
  reread: object[];
  track: object[];
  attention_centre: [number, number] | null;
}

export function offerQuestions(consent: Consent): void {
  const { tag, recorder } = consent;
  const load = () => loadModule<typeof import("../entries/questions.module")>(tag, "questions");
  let questions: Questions | undefined;
  let askedFor = "";
  let asking: Promise<unknown> = Promise.resolve();

  /** Asks again whenever the reader or the route has changed. */
  function review(): void {
    const { session } = consent;
    const page = pageName(tag);
    const subject = `${session?.reader} ${page}`;
    if (!session || subject === askedFor) return;
    askedFor = subject;
    asking = consent
      .ask<{ sheet: Sheet | null }>("questions", { token: session.token, page })
      .then(async ({ sheet }) => {
        const module = sheet && (await load());
        if (subject !== askedFor) return;
        questions ??= module ? new module.Questions(consent) : undefined;
        questions?.show(page, sheet);
      })
      .catch(() => {
        askedFor = "";
      });
  }

  function goToPlace(): void {
    const place = location.hash;
    if (!place.startsWith(PLACE)) return;
    load()
      .then((module) => module.showBlock(decodeURIComponent(place.slice(PLACE.length))))
      .catch(ignore);
  }

  const hasSession = new Promise<void>((resolve) =>
    recorder.listeners.add(() => consent.session && resolve()),
  );
  async function guidance(): Promise<Guidance> {
    await hasSession;
    return consent.ask("guidance", { token: consent.session?.token });
  }

  recorder.listeners.add(review);
  // The recorder announces a new route only while it records.
  listen(window, "popstate online", review);
  listen((window as { navigation?: EventTarget }).navigation, "currententrychange", () => later(review));
  listen(window, "hashchange", goToPlace);
  goToPlace();

  // See "The page's API" in docs/snippet.md.
  const api = {
    recommendations: () => guidance().then(({ reread, track }) => ({ reread, track })),
    attentionCentre: () => guidance().then(({ attention_centre: at }) => at && { x: at[0], y: at[1] }),
    openQuestions: () => hasSession.then(() => asking).then(() => !!questions?.open()),
  };
  Object.assign(window, { ReadSense: api });
  dispatchEvent(new Event("readsense:ready"));
}
