// One visit's WebSocket, opened when first needed.
import { later } from "../guard";
import type { Refusal } from "./http";

export interface Reply extends Partial<Refusal> {
  ack?: number;
  gaze?: boolean;
  ready?: boolean;
}

const TIMEOUT_MS = 6_000;
const BLOCKED_MS = 60_000;

export function createSocket(server: string, hello: () => object) {
  let socket: WebSocket | undefined;
  let blockedUntil = 0;

  function close(): void {
    socket?.close();
    socket = undefined;
  }

  /** Resolves to a reply per batch, or to the refusal of the hello. Rejects when HTTP should take over. */
  const exchange = (batches: BufferSource[]) =>
    new Promise<Reply[]>((resolve, reject) => {
      const replies: Reply[] = [];
      const isOpen = socket?.readyState === 1;
      if (!isOpen) {
        if (Date.now() < blockedUntil) return reject();
        blockedUntil = Date.now() + BLOCKED_MS;
        socket = new WebSocket(`ws${server.slice(4)}/t/socket`);
      }
      const current = socket as WebSocket;
      const fail = () => {
        current.close();
        reject();
      };
      const timer = later(fail, TIMEOUT_MS);
      const sendAll = () => {
        for (const batch of batches) current.send(batch);
      };
      current.onopen = () => current.send(JSON.stringify(hello()));
      current.onclose = current.onerror = fail;
      current.onmessage = ({ data }) => {
        const reply: Reply = JSON.parse(data);
        if (reply.ready) {
          blockedUntil = 0;
          sendAll();
        } else if (replies.push(reply) === batches.length || blockedUntil) {
          clearTimeout(timer);
          resolve(replies);
        }
      };
      if (isOpen) sendAll();
    });

  return { exchange, close };
}
