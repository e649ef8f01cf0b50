/** Puts the model's notices into words. */

import { effect, signal, untracked } from "@preact/signals";
import { DepartureReason, Refusal, type Settled } from "../../gen/jiule/v1/game_pb";
import type { Notice } from "../../own/notices";
import { signed, t, unrounded } from "../../shared/language";
import { refusalText } from "../../shared/words";
import { limits } from "./limits";
import { own } from "./link";
import { afterReading, say } from "./screen";
import { result } from "./table";

const READING_MS = 8000;
const GLANCE_MS = 750;
const OLD_NEWS_MS = 600_000;

function because(reason: DepartureReason, afterGap: boolean): string {
  const room = own.table.value?.room;
  const [least, rounds] = [unrounded(room?.bankerMinimum ?? 0), room?.bankerRounds];
  const limited = limits.value?.lossLimit || limits.value?.breakUntilMs;
  const texts: Partial<Record<DepartureReason, string>> = {
    [DepartureReason.ASKED]: t("这是你自己申请的", "you asked for it"),
    [DepartureReason.LEFT_TABLE]: t("你离开了牌桌", "you left the table"),
    [DepartureReason.AWAY]: t("你离线太久", "you were away too long"),
    [DepartureReason.ROUNDS_DONE]: t(`已坐满 ${rounds} 局`, `you have had your ${rounds} rounds`),
    [DepartureReason.TOO_FEW_COINS]: t(
      `坐庄的金币不足 ${least}${limited ? "，或受你自己设定的限制" : ""}`,
      `you have under ${least} coins to bank with${limited ? ", within your own limits" : ""}`,
    ),
    [DepartureReason.BANKING_ELSEWHERE]: t("你正在别的牌桌坐庄", "you bank at another table"),
    [DepartureReason.TABLE_STOPPED]: t("牌桌已停止", "the table has stopped"),
  };
  const unknown = afterGap
    ? t("这发生在你离线期间", "it happened while you were disconnected")
    : t("牌桌没有说明原因", "the table gave no reason");
  return texts[reason] ?? unknown;
}

const isOnScreen = ({ tableId, round }: Settled) =>
  tableId === own.tableId.value && round >= (own.table.value?.round ?? 0n);

function ofResult({ round, net, returned, settledAtMs }: Settled): string {
  if (returned) return t("牌桌已关闭，下注已退回", "The table has closed. Your stakes came back");
  if (own.now.peek() - Number(settledAtMs) > OLD_NEWS_MS) return "";
  return t(`第 ${round} 局结果：${signed(net)}`, `Your result in round ${round}: ${signed(net)}`);
}

/** A result that is left to the reveal. If its round goes before it has been seen, it is said. */
const unseen = signal<Settled | undefined>(undefined);

effect(() => {
  const waiting = unseen.value;
  if (!waiting) return;
  const forget = () => {
    unseen.value = undefined;
  };
  // One that was held up finds a player who may not be watching the table yet.
  const cameLate = own.now.peek() - Number(waiting.settledAtMs) > READING_MS;
  if (result.value === waiting) return afterReading(cameLate ? READING_MS / 2 : GLANCE_MS, forget);
  if (isOnScreen(waiting) && !own.table.value?.paused) return;
  forget();
  untracked(() => tell(ofResult(waiting)));
});

function textOf(notice: Exclude<Notice, { kind: "keptAtTable" }>): string {
  switch (notice.kind) {
    case "seated":
      return t("轮到你了：你现在是庄家", "It is your turn: you are now the banker");
    case "departed": {
      const why = because(notice.reason, notice.afterGap);
      return notice.was === "banker"
        ? t(`你已下庄：${why}`, `You are no longer the banker: ${why}`)
        : t(`你已退出上庄队列：${why}`, `You are out of the queue to bank: ${why}`);
    }
    case "wishRefused": {
      if (notice.wish === "keep") return t("已来不及取消下庄", "It is too late to keep the bank");
      if (notice.refusal === Refusal.BROKEN_FRAME) return refusalText(Refusal.SWITCHED_OFF);
      if (notice.refusal !== Refusal.BELOW_BANKER_MINIMUM) return refusalText(notice.refusal);
      const least = unrounded(own.table.value?.room?.bankerMinimum ?? 0);
      return t(`上庄需要 ${least} 金币`, `You need ${least} coins to bank`);
    }
    case "result":
      return ofResult(notice.result);
    case "turnedAway":
      return refusalText(notice.refusal);
  }
}

function tell(text: string): void {
  if (text) say(text, READING_MS);
}

export function announce(notice: Exclude<Notice, { kind: "keptAtTable" }>): void {
  const next = notice.kind === "result" ? notice.result : undefined;
  if (next && !next.returned && isOnScreen(next)) unseen.value = next;
  else tell(textOf(notice));
}
