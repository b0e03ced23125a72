// Pictures and fonts as data: URLs, since a snapshot is shown with no access to the course's site.
import { attempt } from "../guard";

const TIMEOUT_MS = 10_000;
const MAX_FILE_BYTES = 300_000;
const MAX_PICTURE_PX = 1_400;

/** Rejects if the file is missing, or its site does not share it. */
export async function download(url: string): Promise<Blob> {
  const response = await fetch(url, { cache: "force-cache", signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(response.statusText);
  return response.blob();
}

const dataUrl = (blob: Blob): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });

/** Resolves to nothing if the file is large or out of reach. */
export const embedFile = (url: string): Promise<string | undefined> =>
  download(url)
    .then((blob) => (blob.size > MAX_FILE_BYTES ? undefined : dataUrl(blob)))
    .catch(() => undefined);

/** Gives nothing for a picture from a site that does not share it. */
export function redraw(source: CanvasImageSource, width: number, height: number): string | undefined {
  if (!width || !height) return undefined;
  const scale = Math.min(1, MAX_PICTURE_PX / width);
  const canvas = document.createElement("canvas");
  canvas.width = width * scale;
  canvas.height = height * scale;
  return attempt(() => {
    canvas.getContext("2d")?.drawImage(source, 0, 0, canvas.width, canvas.height);
    return canvas.toDataURL("image/webp", 0.85);
  });
}

export async function embedPicture(image: HTMLImageElement): Promise<string | undefined> {
  const url = image.currentSrc || image.src;
  if (url.startsWith("data:") && url.length < MAX_FILE_BYTES) return url;
  const redrawn = redraw(image, image.naturalWidth, image.naturalHeight);
  if (redrawn || !url) return redrawn;
  // Not loaded yet, or loaded in a way that bars reading it back.
  return download(url)
    .then(createImageBitmap)
    .then((bitmap) => redraw(bitmap, bitmap.width, bitmap.height))
    .catch(() => embedFile(url));
}

export const greyBox = (width: number, height: number): string =>
  `data:image/svg+xml;base64,${btoa(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><rect width="100%" height="100%" fill="#d8dde4"/></svg>`,
  )}`;

const CSS_URL = /url\(\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^)\s]*))\s*\)/g;

/** Embeds the files that the page has loaded, and blanks the addresses of the rest, such as unused fonts. */
export async function embedCssUrls(css: string, base: string): Promise<string> {
  const loaded = new Set(performance.getEntriesByType("resource").map((entry) => entry.name.split("#")[0]));
  const replacements = await Promise.all(
    Array.from(css.matchAll(CSS_URL), async ([whole, ...quoted]) => {
      const address = quoted.join("");
      if (/^(data:|#)/.test(address)) return whole;
      const url = attempt(() => new URL(address, base).href.split("#")[0]) ?? "";
      return `url("${(loaded.has(url) && (await embedFile(url))) || "data:,"}")`;
    }),
  );
  let next = 0;
  return css.replace(CSS_URL, () => replacements[next++]);
}
