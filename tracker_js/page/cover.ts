// Whether something lies over a block: a dialog, a fixed bar, another slide.

const OPAQUE_TAGS = /^(img|video|iframe|dialog|readsense-panel)$/;

export const isRelated = (a: Node, b: Node): boolean => a.contains(b) || b.contains(a);

function isOpaque(element: Element): boolean {
  const { backgroundColor, backgroundImage, opacity } = getComputedStyle(element);
  const isPainted = !/^rgba.*, 0\)$/.test(backgroundColor) || backgroundImage !== "none";
  return +opacity > 0 && (isPainted || OPAQUE_TAGS.test(element.localName));
}

export function isCoveredAt(element: Element, x: number, y: number): boolean {
  for (const above of document.elementsFromPoint(x, y)) {
    if (isRelated(above, element)) break;
    // Hit tests pass through an element that takes no pointer events, and find what lies beneath it.
    if (isOpaque(above)) return getComputedStyle(element).pointerEvents !== "none";
  }
  return false;
}
