/** Why a bet was refused, with the figures that held at the time. */

import type { ListBetsResponse_Judged as Judged } from "../../gen/jiule/v1/books_pb";
import { Refusal } from "../../gen/jiule/v1/game_pb";
import { exact, t } from "../../shared/language";
import { withZone } from "../words/time";

/** To the millisecond, since a dispute may turn on a few. */
export function secondsText(ms: bigint): string {
  const seconds = (Number(ms) / 1000).toLocaleString("en-US", { maximumFractionDigits: 3 });
  return t(`${seconds} 秒`, `${seconds} s`);
}

function limitText(refusal: Refusal, limit: string): string | undefined {
  const texts: Partial<Record<Refusal, string>> = {
    [Refusal.BELOW_BETTOR_MINIMUM]: t(
      `当局须拥有至少 ${limit} 金币`,
      `Betting in that round needed ${limit} coins`,
    ),
    [Refusal.BELOW_MINIMUM_BET]: t(`当局最小下注额为 ${limit}`, `The smallest bet was ${limit}`),
    [Refusal.NOT_ENOUGH_COINS]: t(`当时共有 ${limit} 金币`, `You owned ${limit}`),
    [Refusal.OVER_PLAYER_LIMIT]: t(`当局上限为 ${limit}`, `The limit was ${limit}`),
    [Refusal.OVER_AREA_LIMIT]: t(`当局该区域上限为 ${limit}`, `The area's limit was ${limit}`),
    [Refusal.OVER_BANKER_COVER]: t(
      `当局全桌最多可下 ${limit}`,
      `The whole table could stake ${limit}`,
    ),
    [Refusal.OVER_BALANCE_LIMIT]: t(`金币上限为 ${limit}`, `No balance can pass ${limit}`),
    [Refusal.OVER_LOSS_LIMIT]: t(`当时的上限为 ${limit}`, `The limit was ${limit}`),
    [Refusal.TOO_MANY_REFUSALS]: t(
      `每局最多可被拒 ${limit} 注`,
      `${limit} had been refused in that round`,
    ),
  };
  return texts[refusal];
}

function countedText(refusal: Refusal, limit: bigint, counted: bigint): string {
  const [used, left] = [exact(counted), exact(limit > counted ? limit - counted : 0)];
  switch (refusal) {
    case Refusal.BELOW_BETTOR_MINIMUM:
      return t(`，您当时有 ${used}`, `, and you owned ${used}`);
    case Refusal.NOT_ENOUGH_COINS:
      return t(`，其中可用 ${left}`, `, of which ${left} were available`);
    case Refusal.OVER_PLAYER_LIMIT:
      return t(
        `，您已下 ${used}，还可下 ${left}`,
        `, and you had staked ${used}, which left ${left}`,
      );
    case Refusal.OVER_AREA_LIMIT:
    case Refusal.OVER_BANKER_COVER:
      return t(
        `，所有玩家已下 ${used}，还可下 ${left}`,
        `, and all players together had staked ${used}, which left ${left}`,
      );
    case Refusal.OVER_LOSS_LIMIT:
      return t(
        `，算上当日输赢和牌局中的金币，还可下 ${left}`,
        `, and that day's result and your coins in play left ${left}`,
      );
    default:
      return t(`，还可下 ${left}`, `, which left ${left}`);
  }
}

/** Empty for a refusal that has no figures. Those that were not recorded are said not to be. */
export function figuresText({ refusal, lateByMs, limit, counted, breakUntilMs }: Judged): string {
  if (refusal === Refusal.BETTING_CLOSED) {
    if (lateByMs === undefined) return t("晚了多久没有记录", "How late it was is not on record");
    return t(`晚了 ${secondsText(lateByMs)}`, `It was ${secondsText(lateByMs)} late`);
  }
  if (refusal === Refusal.ON_BREAK) {
    if (!breakUntilMs) return t("休息到何时没有记录", "When it was to end is not on record");
    const until = withZone(breakUntilMs);
    return t(`休息至 ${until}`, `It was to last until ${until}`);
  }
  const text = limitText(refusal, exact(limit));
  if (!text) return "";
  if (limit === undefined)
    return t("当时的数额没有记录", "The figure at the time is not on record");
  return counted === undefined ? text : text + countedText(refusal, limit, counted);
}
