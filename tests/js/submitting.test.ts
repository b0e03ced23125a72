import assert from "node:assert/strict";
import { test } from "node:test";
import { dropRepeat } from "../../pages_js/submitting";

function isSent(method: string, timesMs: number[]): boolean[] {
  const form = Object.assign(new EventTarget(), { method });
  form.addEventListener("submit", dropRepeat);
  return timesMs.map((value) =>
    form.dispatchEvent(
      Object.defineProperty(new Event("submit", { cancelable: true }), "timeStamp", { value }),
    ),
  );
}

test("a double click sends a form once, and it can be sent again later", () => {
  assert.deepEqual(isSent("post", [100, 300, 5000]), [true, false, true]);
});

test("a search is never held back", () => {
  assert.deepEqual(isSent("get", [100, 300]), [true, true]);
});
