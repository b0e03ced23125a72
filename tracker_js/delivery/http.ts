export interface Refusal {
  refused: string;
  detail: string;
}

const TIMEOUT_MS = 20_000;

/** A string body goes as text/plain, which needs no preflight. A refusal resolves; no answer rejects. */
export const post = <T>(url: string, body: object, options?: RequestInit): Promise<T & Partial<Refusal>> =>
  fetch(url, {
    method: "POST",
    body: JSON.stringify(body),
    credentials: "omit",
    // The host's own policy might send the query string along, or blank out the Origin header.
    referrerPolicy: "origin",
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...options,
  }).then((response) => response.json());

export const isPassing = (reason?: string): boolean => reason === "rate" || reason === "unavailable";

/** Jitter keeps a whole class from coming back in the same instant. */
export const backoffMs = (failures: number): number =>
  Math.min(500 * 2 ** failures, 30_000) * (0.5 + Math.random());

export const toBase64 = (bytes: Uint8Array): string => btoa(String.fromCharCode(...bytes));
