// Takes the reader to a block, which on most pages has no id to link to.
import { later } from "../guard";
import { type Block, findBlocks } from "../page/blocks";

const TRIES = 12;
const RETRY_MS = 400;
const GLOW = { outline: "3px solid #e69f00", outlineOffset: "4px" };

/** Keeps looking for a few seconds, since a page may still be drawing its text. */
export function showBlock(key: string, tries = TRIES): void {
  const blocks: Block[] = [];
  if (document.readyState !== "loading") Array.from(findBlocks(document.body, blocks));
  const target = blocks.find((block) => block.key === key)?.element as HTMLElement | undefined;
  if (!target) {
    if (tries) later(() => showBlock(key, tries - 1), RETRY_MS);
    return;
  }
  for (let fold = target.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: target.offsetHeight > innerHeight ? "start" : "center" });
  target.animate([GLOW, GLOW], 4000);
}
