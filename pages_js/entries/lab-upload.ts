// The drop zone of a study's files. Without this script, its form uploads by itself.
import { type Chosen, chosenFiles, droppedFiles } from "../lab/dropped";
import { bytesOf, inRequests, send } from "../lab/sending";

const form = document.querySelector("#drop") as HTMLFormElement;
const sending = form.querySelector("#sending") as HTMLElement;
const outcome = form.querySelector("#outcome") as HTMLElement;
const fileBytes = Number(form.dataset.fileBytes);

const counted = (count: number) => `${count.toLocaleString("en")} file${count === 1 ? "" : "s"}`;

function say(textContent: string, level = ""): void {
  outcome.append(Object.assign(document.createElement("p"), { className: `notice ${level}`, textContent }));
}

function showProgress(count: number, share: number): void {
  sending.firstElementChild?.replaceChildren(`Uploading ${counted(count)}: ${Math.floor(share * 100)}%`);
  sending.querySelector("progress")?.setAttribute("value", String(share));
}

async function upload(chosen: Chosen[]): Promise<void> {
  const files = chosen.filter(({ file }) => file.size <= fileBytes);
  for (const { path } of chosen.filter(({ file }) => file.size > fileBytes))
    say(`${path} is larger than ${fileBytes / 2 ** 30} GB. Gzip it, or export it in parts.`, "error");
  const token = new FormData(form).get("csrfmiddlewaretoken") as string;
  const totalBytes = bytesOf(files) || 1;
  let [sentBytes, added, repeats] = [0, 0, 0];
  showProgress(files.length, 0);
  for (const request of inRequests(files, Number(form.dataset.requestFiles), fileBytes)) {
    const bytes = bytesOf(request);
    try {
      const onShare = (share: number) => showProgress(files.length, (sentBytes + share * bytes) / totalBytes);
      const receipt = await send(form.dataset.api as string, token, request, onShare);
      added += receipt.added.length;
      repeats += receipt.repeats.length;
    } catch (error) {
      const others = request.length > 1 ? ` and ${counted(request.length - 1)} more` : "";
      say(`Not uploaded: ${request[0]?.path}${others}. ${(error as Error).message}`, "error");
    }
    sentBytes += bytes;
  }
  say(`Added ${counted(added)}.${repeats ? ` The study had ${repeats.toLocaleString("en")} already.` : ""}`);
}

let queue: Promise<unknown> = Promise.resolve();

/** What is dropped during an upload waits its turn. */
function enqueue(chosen: Chosen[] | Promise<Chosen[]>): void {
  if (sending.hidden) outcome.replaceChildren();
  queue = queue.then(async () => {
    sending.hidden = false;
    await Promise.resolve(chosen).then(upload, () => say("The folder could not be opened.", "error"));
    sending.hidden = true;
  });
}

for (const input of form.querySelectorAll<HTMLInputElement>("[type=file]"))
  input.addEventListener("change", () => {
    enqueue(chosenFiles(input.files));
    input.value = "";
  });
for (const button of form.querySelectorAll<HTMLElement>("[data-opens]"))
  button.addEventListener("click", () => document.getElementById(button.dataset.opens as string)?.click());

// The whole page takes a drop, or a near miss would make the browser open the file.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", () => form.classList.remove("over"));
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  form.classList.remove("over");
  enqueue(droppedFiles(event.dataTransfer));
});
addEventListener("beforeunload", (event) => sending.hidden || event.preventDefault());
form.classList.add("has-script");
