// The pages that an LMS frames, in templates/lti/.

// Moodle's hint for a launch works once, and Canvas's for five minutes.
const OFFER_MS = 270_000;

document.querySelector<HTMLFormElement>("#reply")?.submit();

const offer = document.querySelector<HTMLElement>("#offer");
function withdrawOffer(): void {
  offer?.remove();
  document.querySelector("#spent")?.removeAttribute("hidden");
}
offer?.querySelector("a")?.addEventListener("click", () => setTimeout(withdrawOffer));
if (offer) setTimeout(withdrawOffer, OFFER_MS);

const finish = document.querySelector<HTMLElement>("#close");
finish?.addEventListener("click", () => {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, finish.dataset.origin);
});
