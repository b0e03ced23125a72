import assert from "node:assert/strict";
import { test } from "node:test";
import { hash } from "../../tracker_js/hash";
import { collapse, isRightToLeft, wordCount } from "../../tracker_js/page/text";
import { pageOfAddress } from "../../tracker_js/tag";

const page = (address: string, isDeck = false) =>
  pageOfAddress(new URL(address, "https://x.example"), isDeck);

test("a page is named without its query, session id or place", () => {
  for (const rest of ["?sesskey=secret", ";jsessionid=secret", "#summary", "#readsense", "#/", "#/2/1"]) {
    assert.equal(page(`/week-1${rest}`), "/week-1");
  }
});

test("parameters that name a page tell pages apart, in any order, and are not sent", () => {
  assert.match(page("/view.php?id=12345"), /^\/view\.php~[0-9a-z]{1,6}$/);
  assert.notEqual(page("/view.php?id=12"), page("/view.php?id=13"));
  assert.notEqual(page("/view.php?id=12&chapterid=1"), page("/view.php?id=12&chapterid=2"));
  assert.equal(page("/view.php?id=12&chapterid=1"), page("/view.php?chapterid=1&lang=de&id=12"));
});

test("a route in the fragment is a page, unless it is a slide", () => {
  assert.equal(page("/#/unit/2?token=secret"), "/#/unit/2");
  assert.equal(page("/deck.html#/themes", true), "/deck.html");
});

test("the hash gives FNV-1a's published values", () => {
  assert.deepEqual(
    ["", "a", "foobar"].map(hash),
    [0x811c9dc5, 0xe40c292c, 0xbf9cf968].map((value) => value % 2 ** 31),
  );
});

test("words are counted in scripts with and without spaces", () => {
  const texts = [" Two\n\u00a0 words ", "مرحبا بالعالم", "相关不等于因果。", "用 Python 计算"];
  assert.deepEqual(texts.map(collapse).map(wordCount), [2, 2, 4, 3]);
});

test("text runs the way that most of its letters do", () => {
  assert.deepEqual(["نواة Linux هي الأساس", "The word שלום means peace", "42"].map(isRightToLeft), [
    true,
    false,
    false,
  ]);
});
