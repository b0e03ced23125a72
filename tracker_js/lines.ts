// Line boxes. The snippet and the dashboard's heat maps share this, so a position in the text means the same to both.
import { isElement, isText, UNREAD } from "./page/markup";

/** The element's lines of text, as viewport rectangles in reading order. */
export const lineBoxes = (element: Element): DOMRect[] =>
  lineBoxesOfNodes(element.childNodes, element.ownerDocument);

export function lineBoxesOfNodes(nodes: Iterable<Node>, owner: Document): DOMRect[] {
  const range = owner.createRange();
  const lines: DOMRect[] = [];
  let line: DOMRect | undefined;

  function extend(piece: DOMRect): void {
    const { left, top, right, bottom, width, height } = piece;
    if (!width || !height) return;
    // Superscripts and inline code stand off their line a little, and tightly set lines overlap a little.
    if (line && Math.min(bottom, line.bottom) - Math.max(top, line.top) > Math.min(height, line.height) / 2) {
      const x = Math.min(left, line.left);
      const y = Math.min(top, line.top);
      line.width = Math.max(right, line.right) - x;
      line.height = Math.max(bottom, line.bottom) - y;
      line.x = x;
      line.y = y;
    } else {
      line = piece;
      lines.push(line);
    }
  }

  function visit(node: Node): void {
    if (isText(node)) {
      range.selectNodeContents(node);
      const pieces = range.getClientRects();
      for (let i = 0; i < pieces.length; i++) extend(pieces[i]);
    } else if (isElement(node) && !node.matches(UNREAD)) {
      for (let child = node.firstChild; child; child = child.nextSibling) visit(child);
    }
  }

  for (const node of nodes) visit(node);
  return lines;
}
