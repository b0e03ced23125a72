// Sends a picture of the page, for staff. See "Snapshots" in docs/wire-protocol.md.
import type { Consent } from "../consent/consent";
import { type Block, findBlocks } from "../page/blocks";
import { copyPage } from "../snapshot/copy";
import { pageCss } from "../snapshot/css";
import { UNFOLDED_CSS } from "../snapshot/slides";
import { pageName } from "../tag";

const MAX_BLOCKS = 5_000;
const MAX_BYTES = 16 * 2 ** 20;
const UPLOAD_TIMEOUT_MS = 180_000;

const lookAttributes = ({ attributes }: Element): Record<string, string> =>
  Object.fromEntries(
    Array.from(attributes, ({ name, value }) => [name, value]).filter(([name]) =>
      /^(class|id|style|dir|lang|data-.*)$/.test(name),
    ),
  );

/** Resolves to the address of the preview. */
export async function sendSnapshot(consent: Consent): Promise<string> {
  const blocks: Block[] = [];
  Array.from(findBlocks(document.body, blocks));
  blocks.splice(MAX_BLOCKS);
  const snapshot = {
    token: consent.session?.token,
    page: pageName(consent.tag),
    title: document.title,
    width_px: innerWidth,
    root: lookAttributes(document.documentElement),
    body: lookAttributes(document.body),
    blocks: blocks.map((block) => ({
      author_id: block.authorId,
      text_hash: block.textHash,
      repeat: block.repeat,
      kind: block.kind,
      level: block.level,
      words: block.words,
      topic: block.topic,
      text: block.text,
    })),
    html: await copyPage(blocks),
    css: (await pageCss()) + UNFOLDED_CSS,
  };
  if (new Blob([JSON.stringify(snapshot)]).size > MAX_BYTES - 1024) {
    throw new Error("With its pictures, this page is larger than the 16 MiB that a snapshot may be.");
  }
  const options = { signal: AbortSignal.timeout(UPLOAD_TIMEOUT_MS) };
  return (await consent.ask<{ preview_url: string }>("snapshot", snapshot, options)).preview_url;
}
