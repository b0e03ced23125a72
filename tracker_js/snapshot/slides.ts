// A slide deck shows one slide at a time, and needs its script to turn. Its copy has them one below another.
import type { Block } from "../page/blocks";

const MARK = "data-readsense-unfolded";
const IN_FLOW = [
  "position:static",
  "height:auto",
  "min-height:0",
  "max-width:100%",
  "overflow:visible",
  "opacity:1",
  "visibility:visible",
  "transform:none",
];
// The repeated :not() outweighs the deck's own important rules.
const marked = (state: string): string => `[${MARK}${state}]:not(#_):not(#_)`;

export const UNFOLDED_CSS = `
:is(html,body):has([${MARK}]),${marked("")}{${IN_FLOW.map((rule) => `${rule}!important`).join(";")}}
${marked("~=hidden")}{display:block!important}
${marked("~=placed")}{margin:0 auto!important;padding-block:1em!important;border-bottom:1px solid #8888}`;

/** The content of a closed `details` does not count, since it opens in a snapshot too. */
const isHidden = ({ element }: Block): boolean =>
  !element.closest("details") &&
  !element.checkVisibility({ opacityProperty: true, visibilityProperty: true });

/** Marks, for UNFOLDED_CSS, the copies of all that holds a block. A page that shows most of itself is left alone. */
export function unfoldSlides(blocks: Block[], copies: Map<Node, Node>): void {
  if (blocks.filter(isHidden).length <= blocks.length / 2) return;
  for (const block of blocks) {
    for (let holder: Element | null = block.element; holder; holder = holder.parentElement) {
      const copy = copies.get(holder) as Element | undefined;
      if (!copy || copy.hasAttribute(MARK)) break;
      const { display, position } = getComputedStyle(holder);
      const states = [display === "none" && "hidden", /absolute|fixed/.test(position) && "placed"];
      copy.setAttribute(MARK, states.filter(Boolean).join(" "));
    }
  }
}
