// A double click on a button would add a reading or a course twice, or end on "not found" after a removal.
const REPEAT_MS = 2000;

const sentAtMs = new WeakMap<EventTarget, number>();

export function dropRepeat(event: Event): void {
  const form = event.target as HTMLFormElement;
  if (event.defaultPrevented || form.method !== "post") return;
  if (event.timeStamp - (sentAtMs.get(form) ?? -Infinity) < REPEAT_MS) event.preventDefault();
  else sentAtMs.set(form, event.timeStamp);
}
