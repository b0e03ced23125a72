// What the panel says and offers, for each state of the session.
import type { Consent, Session } from "../consent/consent";
import { tokenFromPopup } from "../consent/sign-in";
import { loadModule } from "../tag";
import { type Child, element } from "./dom";
import type { Panel } from "./panel";

export interface View {
  badge: string;
  title: string;
  text: Child[];
  /** All of one weight. */
  choices: Child[];
  footer: Child[];
}

export function viewOf(session: Session, consent: Consent, panel: Panel): View {
  const { role, token, activity, course } = session;
  const name = element("bdi", {}, session.name ?? "");
  const title = element("bdi", {}, course.title);
  const notice = session.notice.map((paragraph) => element("p", { dir: "auto" }, paragraph));
  const isSignedIn = role === "student" || role === "staff";

  const signIn = (style?: string) =>
    panel.button(
      "Sign in to ReadSense",
      async () => consent.signIn(await tokenFromPopup(consent.tag)),
      style,
    );
  const signOut = !consent.isNamedByPage && panel.button("Sign out", async () => consent.signOut(), "link");
  const data =
    !!token && role !== "staff" && panel.button("Your data", () => offerData(consent, panel), "link");
  const account = isSignedIn
    ? [element("span", {}, "Signed in as ", name), data, signOut]
    : [element("span", {}, "You are anonymous."), data, signIn("link")];

  if (role === "staff") {
    return {
      badge: "ReadSense",
      title: "Staff are not recorded",
      text: [
        element(
          "p",
          {},
          "You teach ",
          title,
          ". A snapshot of this page lets you see its heat maps over its real text.",
        ),
        element(
          "p",
          {},
          "It copies the page as you see it now. Only staff see it, and you get a preview first.",
        ),
      ],
      choices: [panel.button("Take a snapshot", () => takeSnapshot(consent, panel))],
      footer: account,
    };
  }

  if (activity) {
    const reader = role === "anonymous" ? "an anonymous reader" : element("strong", {}, name.cloneNode(true));
    return {
      badge: "Recording",
      title: "Your reading is being recorded",
      text: [
        element("p", {}, "You are recorded as ", reader, " in ", title, "."),
        element("details", {}, element("summary", {}, "What is recorded, and who sees it"), ...notice),
        panel.extras,
      ],
      choices: [panel.button("Stop recording", () => withdraw(consent, panel))],
      footer: account,
    };
  }

  const mayAgree = isSignedIn || course.anonymous;
  const agree = panel.button("Agree", async () => {
    await consent.agree();
    // The panel stays open if it now has a further question.
    if (!panel.extras.hasChildNodes() || consent.session?.gaze !== null) panel.close();
  });
  return {
    badge: "Not recording",
    title: activity === null ? "Share how you read this course?" : "Your reading is not recorded",
    text: [element("p", { class: "course" }, title), ...notice],
    choices: [mayAgree ? agree : signIn(), panel.button("No thanks", () => withdraw(consent, panel))],
    footer:
      mayAgree || token ? account : [element("span", {}, "Nothing is recorded until you sign in and agree.")],
  };
}

async function withdraw(consent: Consent, panel: Panel): Promise<void> {
  await consent.decline().catch(() => {
    throw new Error(
      "Nothing is recorded in this browser now. ReadSense could not be told yet, and will be on your next visit.",
    );
  });
  panel.close();
}

async function offerData(consent: Consent, panel: Panel): Promise<void> {
  const { url } = await consent.ask<{ url: string }>("your-data", { token: consent.session?.token });
  panel.say(element("a", { href: url, target: "_blank", rel: "noopener" }, "Download or erase your data"));
}

async function takeSnapshot(consent: Consent, panel: Panel): Promise<void> {
  panel.say("Taking the snapshot…");
  const { sendSnapshot } = await loadModule<typeof import("../entries/snapshot.module")>(
    consent.tag,
    "snapshot",
  );
  const href = new URL(await sendSnapshot(consent), consent.tag.server).href;
  panel.say(
    "The snapshot is ready. ",
    element("a", { href, target: "_blank", rel: "noopener" }, "Open its preview"),
  );
}
