// One course's corner of localStorage. Where that is blocked, values last as long as the page.
import { attempt } from "../guard";

export type Store = ReturnType<typeof openStore>;

export function openStore(course: string) {
  const prefix = `readsense:${course}:`;
  const backing: Record<string, string> = attempt(() => localStorage) ?? {};
  return {
    get: (name: string): string | undefined => backing[prefix + name],

    /** With no value, removes the entry. */
    set(name: string, value?: string | null): void {
      attempt(() => {
        if (value) backing[prefix + name] = value;
        else delete backing[prefix + name];
      });
    },

    names: (start: string): string[] =>
      Object.keys(backing).flatMap((key) => (key.startsWith(prefix + start) ? key.slice(prefix.length) : [])),
  };
}
