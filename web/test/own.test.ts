import { create } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { expect, test } from "vitest";
import { hex } from "../src/fairness/fromState";
import {
  BalanceSchema,
  BetSchema,
  OwnLimitsSchema,
  SettledSchema,
} from "../src/gen/jiule/v1/game_pb";
import { Limits } from "../src/own/limits";
import { Repeats } from "../src/own/repeats";
import { Results, type Shown } from "../src/own/results";

const bet = create(BetSchema, { tableId: "t", round: 7n, area: 1, amount: 100n });
const browsers = [signal(""), signal("")];

function tab(browser: number, playerId = "p_1") {
  const repeats = new Repeats();
  repeats.belongTo(playerId, browsers[browser - 1]);
  return repeats;
}

test("a repeat's id is the same in a browser's tabs, and for no other browser, player or stake", () => {
  const id = hex(tab(1).named(bet).betId);
  expect(hex(tab(1).named(bet).betId)).toBe(id);
  const stakes = [{ tableId: "u" }, { round: 8n }, { area: 2 }, { amount: 200n }];
  const others = [
    tab(2).named(bet),
    tab(1, "p_2").named(bet),
    ...stakes.map((one) => tab(1).named({ ...bet, ...one })),
  ];
  expect(new Set([id, ...others.map((one) => hex(one.betId))]).size).toBe(7);
});

test("only the refusal of a repeat's own id moves it on to the next", () => {
  const repeats = tab(1);
  const first = repeats.named(bet);
  expect(repeats.noteRefused({ ...bet, betId: new Uint8Array(16) })).toBe(false);
  expect(repeats.named(bet)).toEqual(first);
  expect([repeats.noteRefused(first), repeats.noteRefused(first)]).toEqual([true, false]);
  expect(repeats.named(bet)).not.toEqual(first);
});

test("a result is news to each new page of that player until one has shown it", () => {
  const shown = signal<Shown | undefined>(undefined);
  const settled = [3n, 5n, 6n].map((round) => create(SettledSchema, { tableId: "t", round }));
  const load = (known: number, playerId = "p") => {
    const results = new Results();
    results.keepIn(shown, playerId);
    const after = results.afterRound("t");
    const all = settled.slice(0, known);
    const sent = after === undefined ? all.slice(-1) : all.filter((one) => one.round > after);
    const news = sent.filter((one) => results.note(one, false));
    results.noteJoined("t");
    return { results, news, rounds: [sent, news].map((some) => some.map((one) => one.round)) };
  };
  expect(load(1).rounds).toEqual([[3n], []]);
  expect(load(3).news).toEqual(settled.slice(1));
  const again = load(3);
  expect(again.news).toEqual(settled.slice(1));
  again.results.noteShown(again.news);
  expect(load(3).rounds).toEqual([[6n], []]);
  expect(load(2, "another").rounds).toEqual([[5n], []]);
});

test.each([
  ["a loss after the reading is counted", 60_000, -300n, 700n, false],
  ["a win after the reading is counted", 60_000, 300n, 1300n, false],
  ["a loss that the reading may hold is read again", 0, -300n, 1000n, true],
  ["a win that the reading may hold blocks no bet meanwhile", 0, 300n, undefined, true],
  ["a result on the next day is read again", 120_000, -300n, 1000n, true],
])("under a loss limit, %s", (_, afterMs, net, leeway, areStale) => {
  const [now, balance] = [Date.now(), signal(create(BalanceSchema, { available: 5000n }))];
  const limits = new Limits({ now: signal(now), balance });
  const dayEndsAtMs = BigInt(now + 100_000);
  limits.noteRead(create(OwnLimitsSchema, { lossLimit: 1000n, dayEndsAtMs }), 5000n);
  limits.noteResult(create(SettledSchema, { net, settledAtMs: BigInt(now + afterMs) }));
  balance.value = { ...balance.value, available: 5000n + net };
  expect([limits.leeway.value, limits.areStale.value]).toEqual([leeway, areStale]);
});
