// The reader, templates/readings/read.html: a PDF is shown as pages or as large text, as last chosen.
const CHOICE = "readsense:layout";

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
for (const choice of choices) {
  if (choice.checked || choice.value !== localStorage.getItem(CHOICE)) continue;
  choice.click();
  document.querySelector(":target")?.scrollIntoView();
}
