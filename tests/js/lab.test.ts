import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { bytesOf, inRequests } from "../../pages_js/lab/sending";

const MAX_BYTES = 2 ** 31;
const chosen = fc
  .record({ folder: fc.nat(5), size: fc.oneof(fc.nat(1000), fc.nat(MAX_BYTES)) })
  .map(({ folder, size }) => ({ path: `${folder}/file`, file: { size } as File }));

test("every file is sent once, within the limits, and a small folder whole", () => {
  const holds = fc.property(fc.array(chosen, { maxLength: 150, size: "max" }), (files) => {
    const requests = inRequests(files, 25, MAX_BYTES);
    assert.equal(requests.flat().length, files.length);
    assert.equal(new Set(requests.flat()).size, files.length);
    assert.ok(requests.every((request) => request.length <= 25 && bytesOf(request) <= MAX_BYTES));
    const folder = files.filter(({ path }) => path === "0/file");
    if (folder.length && folder.length <= 20 && bytesOf(folder) <= MAX_BYTES)
      assert.ok(requests.some((request) => folder.every((file) => request.includes(file))));
  });
  fc.assert(holds, { seed: 1 });
});
