// Holds a visit's batches until the server has acknowledged them.
import { ignore, later } from "../guard";
import { backoffMs, isPassing, post, toBase64 } from "./http";
import { createSocket, type Reply } from "./socket";

export type Batch = Uint8Array<ArrayBuffer>;

export interface Label {
  visit: string;
  page: string;
  /** By `Date.now()`. */
  began: number;
}

/** One reader's line to the server. */
export interface Link {
  token: string;
  /** What this reader's earlier pages left unsent. */
  leftovers: [Label, Batch[]][];
  /** Replaces what is stored for the visit. */
  save(label: Label, batches: Batch[]): void;
  /** The server takes nothing more from this reader. */
  onRefused(): void;
  onGazeRefused(): void;
}

const MAX_HELD_BYTES = 200_000;
/** As base64 this is 44 KiB, of the 64 KiB that all of a closing page's requests share. */
const PARCEL_BYTES = 33_000;
/** What a batch costs besides its bytes. It also keeps a parcel within 100 batches. */
const BATCH_OVERHEAD = 330;

const sizeOf = (batches: Batch[], overhead: number): number =>
  batches.reduce((sum, batch) => sum + batch.length + overhead, 0);

function parcel(batches: Batch[], roomBytes: number): Batch[] {
  let room = roomBytes;
  return batches.filter((batch) => {
    const fits = batch.length <= room;
    room -= batch.length + BATCH_OVERHEAD;
    return fits;
  });
}

/** Delivers one reader's visits, beginning with what their earlier pages left unsent. */
export function createOutbox(server: string, link: Link) {
  const flushes = new Set<() => void>();
  let closingRoom = PARCEL_BYTES;
  let isDiscarded = false;

  function open(label: Label, held: Batch[], onLost: () => void) {
    const hello = () => ({
      token: link.token,
      visit: label.visit,
      page: label.page,
      age_ms: Math.max(0, Date.now() - label.began),
    });
    const socket = createSocket(server, hello);
    const flushing = new Set<Batch>();
    let isStored = held.length > 0;
    let isEnded = isStored;
    let isSending = false;
    let failures = 0;

    const viaHttp = (batches: Batch[], keepalive = false): Promise<Reply[]> =>
      post<{ replies?: Reply[] }>(
        `${server}/t/batches`,
        { ...hello(), batches: batches.map(toBase64) },
        { keepalive },
      )
        .then((answer) => answer.replies ?? [answer])
        .catch(() => []);

    function save(): void {
      isStored = true;
      link.save(label, isDiscarded ? [] : held);
    }

    /** Returns whether every batch is done with. */
    function settle(batches: Batch[], replies: Reply[]): boolean {
      const done = batches.filter((_, i) => {
        const { ack = -1, refused, gaze } = replies[i] ?? {};
        if (isDiscarded || isPassing(refused)) return false;
        if (gaze === false) link.onGazeRefused();
        if (refused === "malformed" || refused === "size") onLost();
        else if (refused) link.onRefused();
        return ack >= 0 || refused;
      });
      held = held.filter((batch) => !done.includes(batch));
      const isComplete = done.length === batches.length;
      if (isStored || !isComplete) save();
      isStored &&= held.length > 0;
      return isComplete;
    }

    async function send(): Promise<void> {
      if (isSending) return;
      isSending = true;
      while (held.length && !isDiscarded) {
        const batches = parcel(held, PARCEL_BYTES);
        const replies = await (isEnded
          ? viaHttp(batches)
          : socket.exchange(batches).catch(() => (isDiscarded ? [] : viaHttp(batches))));
        if (settle(batches, replies)) failures = 0;
        else await new Promise<void>((resolve) => later(resolve, backoffMs(++failures)));
      }
      isSending = false;
      if (isEnded) flushes.delete(flush);
    }

    /** The page may be gone in a moment: store everything, and send what a closing page is allowed. */
    function flush(): void {
      socket.close();
      save();
      const batches = parcel(
        held.filter((batch) => !flushing.has(batch)),
        closingRoom,
      );
      if (!batches.length || isDiscarded) return;
      const size = sizeOf(batches, BATCH_OVERHEAD);
      closingRoom -= size;
      for (const batch of batches) flushing.add(batch);
      viaHttp(batches, true)
        .then((replies) => {
          closingRoom += size;
          flushing.clear();
          settle(batches, replies);
          return send();
        })
        .catch(ignore);
    }

    flushes.add(flush);
    return {
      /** When full, it keeps the oldest batches, since the later ones mean nothing without their geometry. */
      push(batch: Batch): void {
        if (sizeOf(held, 0) < MAX_HELD_BYTES) held.push(batch);
        else onLost();
      },
      send: () => void send().catch(ignore),
      end(): void {
        isEnded = true;
        flush();
      },
    };
  }

  function flush(): void {
    for (const flushVisit of flushes) flushVisit();
  }

  for (const [label, batches] of link.leftovers) open(label, batches, ignore).send();

  return {
    flush,

    begin(page: string, onLost: () => void) {
      const digits = Array.from(crypto.getRandomValues(new Uint8Array(32)), (byte) =>
        (byte & 15).toString(16),
      );
      return open({ visit: digits.join(""), page, began: Date.now() }, [], onLost);
    },

    /** Sends nothing more, and removes what it stored. */
    discard(): void {
      isDiscarded = true;
      flush();
    },
  };
}

export type Outbox = ReturnType<typeof createOutbox>;
