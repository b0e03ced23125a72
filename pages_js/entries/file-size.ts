// Refuses a file that is too large before it is sent, and shows that a smaller one is on its way.
for (const input of document.querySelectorAll<HTMLInputElement>("[data-max-bytes]")) {
  input.addEventListener("change", () => {
    const isTooLarge = (input.files?.[0]?.size ?? 0) > Number(input.dataset.maxBytes);
    input.setCustomValidity(isTooLarge ? (input.dataset.tooLarge ?? "") : "");
    input.reportValidity();
  });
  input.form?.addEventListener("submit", ({ submitter }) => submitter?.setAttribute("aria-busy", "true"));
}
