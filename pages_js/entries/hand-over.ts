// In the sign-in pop-up: gives the token to the course page, and only if it is still on the listed site.
const button = document.querySelector<HTMLElement>("#hand-over");
button?.addEventListener("click", () => {
  const { token, origin } = button.dataset;
  if (!window.opener) return document.querySelector("#no-opener")?.removeAttribute("hidden");
  window.opener.postMessage({ readsenseToken: token }, origin);
  window.close();
});
