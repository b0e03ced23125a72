// Browsers load nothing lazily in a frame without scripts, so we do it for a hosted reading from outside.
export function loadPicturesInView(root: Document): void {
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        const picture = target.matches(".sheet") ? target.firstElementChild : target;
        picture?.setAttribute("src", picture.getAttribute("data-src") ?? "");
        observer.unobserve(target);
      }
    },
    { root, rootMargin: "100%" },
  );
  for (const picture of root.querySelectorAll("img[data-src]")) {
    observer.observe(picture.parentElement?.matches(".sheet") ? picture.parentElement : picture);
  }
}
