import dayjs from "dayjs";
import { expect, test } from "vitest";
import { amountOf, roundIn } from "../src/console/words/amounts";
import { momentIn, stretchOf } from "../src/console/words/time";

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

test.each([
  ["9", "", "03-01 20:30", "09:00"],
  ["9点左右", "", "03-01 20:30", "09:00"],
  ["晚上9点半", "", "03-01 21:00", undefined],
  ["早上9点", "", "03-01 08:30", undefined],
  ["九点左右", "", "03-01 20:30", "09:00"],
  ["十点半", "", "03-01 22:00", "10:30"],
  ["昨晚9点多", "2026-02-10", "03-01 20:30", undefined],
  ["前天二十一点十五分", "", "02-28 20:45", undefined],
  ["9am", "", "03-01 08:30", undefined],
  ["09:00", "", "03-01 08:30", undefined],
  ["２１：１５", "", "03-01 20:45", undefined],
  ["7:45", "", "03-02 07:15", "19:45"],
  ["0:10", "2026-02-10", "02-09 23:40", undefined],
  ["", "2026-02-10", "02-10 00:00", undefined],
])("about %j on %j, asked at 8 in the morning, is from %s", (about, day, since, otherwise) => {
  const stretch = stretchOf(day, about, dayjs("2026-03-02 08:00"));
  expect([stretch?.since.format("MM-DD HH:mm"), stretch?.otherwise]).toEqual([since, otherwise]);
});

test("a time that is none, and a round as people write it", () => {
  expect(["25", "9:75", "soon"].map((about) => stretchOf("", about, dayjs()))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(["#12", "第１２局", "1,207", "0", "12a"].map((text) => roundIn(text))).toEqual([
    "12",
    "12",
    "1207",
    undefined,
    undefined,
  ]);
});

test.each([
  ["2026-12-31 3:00", "12-31 03:00"],
  ["2026/1/2 21:30", "01-02 21:30"],
  ["2026年12月31日凌晨三点", "12-31 03:00"],
  ["2026-12-31", undefined],
  ["2026-02-30 03:00", undefined],
  ["03:00", undefined],
])("maintenance at %s begins at %s", (typed, meant) => {
  expect(momentIn(typed)?.format("MM-DD HH:mm")).toBe(meant);
});
