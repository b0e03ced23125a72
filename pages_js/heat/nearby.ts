// A hosted reading can be a book, so only what is near the view gets its picture and its heat.
// Browsers load nothing lazily in a frame without scripts; we do it from outside.
export const SHEET = ".printed > .sheet";

export const isFarOff = (block: Element): boolean => block.closest(`${SHEET}:not(.near)`) !== null;

export function followView(root: Document, repaint: () => void): void {
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        target.classList.toggle("near", isIntersecting);
        const picture = target.matches(SHEET) ? target.firstElementChild : target;
        const address = isIntersecting && picture?.getAttribute("data-src");
        if (address) picture?.setAttribute("src", address);
      }
      if (entries.some(({ target }) => target.matches(SHEET))) repaint();
    },
    { root, rootMargin: "100%" },
  );
  for (const part of root.querySelectorAll(`${SHEET}, .reading:not(.printed) img[data-src]`)) {
    observer.observe(part);
  }
}
