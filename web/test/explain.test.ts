import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { expect, test, vi } from "vitest";
import { explain } from "../src/console/players/explain";
import type { ListBetsResponse_JudgedSchema } from "../src/gen/jiule/v1/books_pb";
import { Refusal } from "../src/gen/jiule/v1/game_pb";
import { PlayedRoundSchema } from "../src/gen/jiule/v1/lookups_pb";
import { chinese } from "../src/shared/language";

vi.hoisted(() => {
  vi.stubGlobal("addEventListener", () => {});
  vi.stubGlobal("document", { documentElement: {} });
  vi.stubGlobal("navigator", { languages: ["en"] });
});

function inBoth(played: MessageInitShape<typeof PlayedRoundSchema>): string[] {
  return [false, true].map((value) => {
    chinese.value = value;
    return explain("t", { ...create(PlayedRoundSchema, played), closesAtMs: 60_000n });
  });
}

test.each<
  [keyof typeof Refusal, MessageInitShape<typeof ListBetsResponse_JudgedSchema>, ...string[]]
>([
  ["BETTING_CLOSED", { lateByMs: 42n }, "It was 0.042 s late", "晚了 0.042 秒"],
  ["BETTING_CLOSED", {}, "How late it was is not on record", "没有记录"],
  ["BELOW_MINIMUM_BET", { limit: 100n }, "The smallest bet was 100.", "最小下注额为 100"],
  ["BELOW_BETTOR_MINIMUM", { limit: 50n, counted: 4n }, "50 coins, and you owned 4", "有 4"],
  ["NOT_ENOUGH_COINS", { limit: 90n, counted: 30n }, "90, of which 60 were", "可用 60"],
  ["NOT_ENOUGH_COINS", {}, "not on record", "没有记录"],
  ["OVER_PLAYER_LIMIT", { limit: 1000n, counted: 700n }, "staked 700, which left 300", "可下 300"],
  ["OVER_PLAYER_LIMIT", { limit: 1000n }, "The limit was 1,000.", "上限为 1,000）"],
  ["OVER_AREA_LIMIT", { limit: 12n, counted: 9n }, "area's limit was 12", "已下 9"],
  ["OVER_BANKER_COVER", { limit: 20n, counted: 20n }, "could stake 20", "还可下 0"],
  ["OVER_BALANCE_LIMIT", { limit: 9n, counted: 4n }, "pass 9, which left 5", "还可下 5"],
  ["OVER_LOSS_LIMIT", { limit: 500n, counted: 800n }, "was 500, and", "还可下 0"],
  ["OVER_LOSS_LIMIT", {}, "not on record", "没有记录"],
  ["ON_BREAK", { breakUntilMs: 15n * 86_400_000n }, "until 1970-01-1", "休息至 1970-01-1"],
  ["ON_BREAK", {}, "not on record", "没有记录"],
])("%s is explained with its figures, or said to have none", (name, figures, ...words) => {
  const judged = { ...figures, refusal: Refusal[name], bet: { area: 1, amount: 7n } };
  const texts = inBoth({ bets: [judged as typeof figures] });
  expect(texts).toEqual(words.map((one) => expect.stringContaining(one)));
});

test.each<[object, ...string[]]>([
  [{ ranAwayAtMs: 56_500n }, "3.5 s before betting closed. By the rules", "停止下注前 3.5 秒"],
  [{ ranAwayAtMs: 61_000n }, "1 s after betting closed", "停止下注后 1 秒"],
  [{ ranAwayAtMs: 1n, banked: true }, "settled by the cards as usual", "仍按牌面结算"],
  [{}, "at a time that is not on record", "具体时间没有记录"],
])("running away is explained with its time: %#", (played, ...words) => {
  const texts = inBoth({ ...played, ranAway: true });
  expect(texts).toEqual(words.map((one) => expect.stringContaining(one)));
});
