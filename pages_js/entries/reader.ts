// The reader, templates/readings/read.html: a PDF is shown as pages or as large text, as last chosen.
const CHOICE = "readsense:layout";
const TOO_NARROW_FOR_PAGES = "(max-width: 40rem)";

const choices = [...document.querySelectorAll<HTMLInputElement>("[name=layout]")];

function show(layout: string | null): void {
  document.querySelector(".reading")?.classList.toggle("printed", layout !== "text");
}

for (const choice of choices) {
  choice.addEventListener("change", () => {
    show(choice.value);
    localStorage.setItem(CHOICE, choice.value);
  });
}
const wanted = localStorage.getItem(CHOICE) ?? (matchMedia(TOO_NARROW_FOR_PAGES).matches ? "text" : "pages");
for (const choice of choices) {
  if (choice.checked || choice.value !== wanted) continue;
  choice.checked = true;
  show(wanted);
  document.querySelector(":target")?.scrollIntoView();
}
