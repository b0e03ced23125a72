// Loaded by every page.
import { drawCharts } from "../charts";
import { followRevision, onFreshContent } from "../live";
import { dropRepeat, refuseLargeFile, showBusy } from "../submitting";

onFreshContent(drawCharts);
followRevision();
document.querySelector(".errorlist")?.scrollIntoView({ block: "nearest" });

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.matches("[data-copy]")) return;
  const text = target.previousElementSibling as HTMLElement;
  getSelection()?.selectAllChildren(text);
  // The clipboard exists only on https and localhost; elsewhere the text is left selected.
  await navigator.clipboard?.writeText(text.textContent ?? "");
  target.textContent = navigator.clipboard ? "Copied" : "Selected";
  setTimeout(() => target.replaceChildren("Copy"), 2000);
});

document.addEventListener("submit", (event) => {
  const question = (event.target as HTMLElement).dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.addEventListener("submit", dropRepeat);
document.addEventListener("submit", showBusy);
document.addEventListener("change", refuseLargeFile);
