// A double click on a button would add a reading or a course twice, or end on "not found" after a removal.
const REPEAT_MS = 2000;

const sentAtMs = new WeakMap<EventTarget, number>();

export function dropRepeat(event: Event): void {
  const form = event.target as HTMLFormElement;
  if (event.defaultPrevented || form.method !== "post") return;
  if (event.timeStamp - (sentAtMs.get(form) ?? -Infinity) < REPEAT_MS) event.preventDefault();
  else sentAtMs.set(form, event.timeStamp);
}

/** For a form with a file, or one marked `data-slow`. */
export function showBusy({ target, submitter, defaultPrevented }: SubmitEvent): void {
  if (defaultPrevented || !(target as Element).matches("[enctype], [data-slow]")) return;
  submitter?.setAttribute("aria-busy", "true");
  addEventListener("pageshow", () => submitter?.removeAttribute("aria-busy"), { once: true });
}

export function refuseLargeFile({ target: input }: Event): void {
  if (!(input instanceof HTMLInputElement && input.dataset.maxBytes)) return;
  const maxBytes = Number(input.dataset.maxBytes);
  const refusal = `The file is larger than ${maxBytes / 2 ** 20} MB. Send it in parts.`;
  input.setCustomValidity((input.files?.[0]?.size ?? 0) > maxBytes ? refusal : "");
  input.reportValidity();
}
