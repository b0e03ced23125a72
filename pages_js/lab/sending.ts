// Sends files to a study in requests of modest size, so that reading starts early and a failure loses little.
import type { Chosen } from "./dropped";

const REQUEST_BYTES = 32 * 2 ** 20;
const SMALL_FOLDER_FILES = 20;

export interface Receipt {
  added: unknown[];
  repeats: unknown[];
}

export const bytesOf = (files: Chosen[]): number => files.reduce((sum, { file }) => sum + file.size, 0);

/** A small folder goes whole, since the server tells equally named companions apart by what came together. */
export function inRequests(files: Chosen[], maxFiles: number, maxBytes: number): Chosen[][] {
  const requests: Chosen[][] = [];
  const folders = new Map<string, Chosen[]>();
  for (const chosen of files) {
    const name = chosen.path.slice(0, chosen.path.lastIndexOf("/") + 1);
    if (!folders.has(name)) folders.set(name, []);
    folders.get(name)?.push(chosen);
  }
  for (const folder of folders.values()) {
    const isSmall = folder.length <= SMALL_FOLDER_FILES && bytesOf(folder) <= maxBytes;
    for (const unit of isSmall ? [folder] : folder.map((chosen) => [chosen])) {
      const last = requests[requests.length - 1];
      const fits =
        last && last.length + unit.length <= maxFiles && bytesOf([...last, ...unit]) <= REQUEST_BYTES;
      if (fits) last.push(...unit);
      else requests.push([...unit]);
    }
  }
  return requests;
}

/** XMLHttpRequest, since fetch does not report an upload's progress. */
export function send(
  url: string,
  token: string,
  files: Chosen[],
  onShare: (share: number) => void,
): Promise<Receipt> {
  const body = new FormData();
  for (const { path, file } of files) {
    body.append("paths", path);
    body.append("files", file);
  }
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", token);
    request.upload.onprogress = ({ loaded, total }) => onShare(loaded / total);
    request.onerror = () =>
      reject(new Error("The connection broke. Add the files again: repeats are skipped."));
    request.onload = () => {
      if (request.status === 202) resolve(request.response);
      else reject(new Error(request.response?.detail ?? `The server answered with error ${request.status}.`));
    };
    request.send(body);
  });
}
