import { expect, test } from "vitest";
import { amountOf, roundIn } from "../src/console/words/amounts";

test.each([
  ["1,000", 1000],
  ["１０００", 1000],
  ["１，０００", 1000],
  [" 70 000 ", 70_000],
  ["10万", 100_000],
  ["10 萬", 100_000],
  ["10W", 100_000],
  ["1.5万", 15_000],
  ["100k", 100_000],
  ["1亿5000万", 150_000_000],
  ["1万5", 15_000],
  ["两万五", 25_000],
  ["两万零五", 20_005],
  ["十万", 100_000],
  ["3千万", 30_000_000],
  ["1,000万", 10_000_000],
])("%s is %i coins", (typed, coins) => {
  expect(amountOf(typed)).toBe(BigInt(coins));
});

test.each([
  "",
  "-5",
  "1.5",
  "1.000",
  "1,00",
  "1e3",
  "0x10",
  "万",
  "1.00001万",
  "1万万万x",
  "1万20000",
  "1 2",
])("%j is not guessed at", (typed) => {
  expect(amountOf(typed)).toBeUndefined();
});

test("a round is read as people write it", () => {
  expect(["#12", "第１２局", "1,207", "0", "12a"].map((text) => roundIn(text))).toEqual([
    "12",
    "12",
    "1207",
    undefined,
    undefined,
  ]);
});
