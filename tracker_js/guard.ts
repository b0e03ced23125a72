// Every way into our code passes through here, so that no fault of ours reaches the host page.

export const ignore = (): undefined => undefined;

export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export const later = (action: () => void, delayMs?: number): number =>
  setTimeout(() => attempt(action), delayMs);

/** Listens ahead of the host's handlers, and never holds up scrolling. `types` are separated by spaces. */
export function listen<E extends Event>(
  target: EventTarget | null | undefined,
  types: string,
  handler: (event: E) => void,
  signal?: AbortSignal,
  capture = true,
): void {
  const listener = (event: Event) => {
    // Not through attempt(): this runs for every mouse move.
    try {
      handler(event as E);
    } catch {}
  };
  for (const type of types.split(" ")) {
    target?.addEventListener(type, listener, { capture, passive: true, signal });
  }
}
