// Batches that wait in the store for a later page. They carry their reader's label, and no token.
import { toBase64 } from "../delivery/http";
import type { Batch, Label } from "../delivery/outbox";
import { attempt } from "../guard";
import type { Store } from "./storage";

/** The host's own data shares the quota. */
const MAX_CHARACTERS = 500_000;
const MAX_AGE_MS = 7 * 86_400_000;
const UNSENT = "unsent:";

const fromBase64 = (text: string): Batch => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));

export function saveUnsent(store: Store, reader: string, label: Label, batches: Batch[]): void {
  const name = `${UNSENT}${reader}:${label.visit}`;
  store.set(name);
  if (!batches.length) return;
  const entry = JSON.stringify([label, batches.map(toBase64)]);
  const others = store.names(UNSENT).map(store.get).join("");
  if (others.length + entry.length < MAX_CHARACTERS) store.set(name, entry);
}

/** This reader's visits. Anyone's that are too old or damaged are removed. */
export function loadUnsent(store: Store, reader: string): [Label, Batch[]][] {
  const visits: [Label, Batch[]][] = [];
  for (const name of store.names(UNSENT)) {
    const isSound = attempt(() => {
      const [label, batches]: [Label, string[]] = JSON.parse(store.get(name) as string);
      if (Date.now() - label.began > MAX_AGE_MS) return false;
      if (name.startsWith(`${UNSENT}${reader}:`)) visits.push([label, batches.map(fromBase64)]);
      return true;
    });
    if (!isSound) store.set(name);
  }
  return visits;
}

export function forgetUnsent(store: Store, reader: string): void {
  for (const name of store.names(`${UNSENT}${reader}:`)) store.set(name);
}
