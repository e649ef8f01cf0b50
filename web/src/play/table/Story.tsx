/** The line under the board: what to do now, or what just happened. */

import { Phase, Refusal, type TableState } from "../../gen/jiule/v1/game_pb";
import { stakesOf, sum, takesPart } from "../../own/bets";
import { exact, signed, t, tone, unrounded } from "../../shared/language";
import { refusalText } from "../../shared/words";
import { own } from "../state/link";
import { result, revealed } from "../state/table";
import { Reasons } from "./Deal";
import { leavingAfter } from "./leaving";

export function Story({ state }: { state: TableState }) {
  if (state.deal && revealed.value) {
    const net = result.value?.net;
    return (
      <>
        <Reasons deal={state.deal} />
        {net === undefined && takesPart(own.part.value) && (
          <p class="net">{t("派彩中…", "Paying…")}</p>
        )}
        {net !== undefined && (
          <p class={`net ${tone(net)}`}>
            <small>{result.value?.ranAway ? t("逃跑", "Ran away") : t("本局", "You")}</small>
            <b data-testid="net">{signed(net, exact)}</b>
          </p>
        )}
      </>
    );
  }
  const [least, most] = [state.room?.minimumBet, state.room?.playerLimit];
  const limits = `${unrounded(least ?? 0)} – ${unrounded(most ?? 0)}`;
  const sending = sum(stakesOf(own.part.value, "sending"));
  return (
    <p class="hint">
      {hint(state)}
      <small>
        {sending
          ? t(`发送中 ${exact(sending)}，尚未计入`, `Sending ${exact(sending)}, not yet counted`)
          : t(`限注 ${limits} · 一赔一`, `Limits ${limits} · pays 1 to 1`)}
      </small>
    </p>
  );
}

function hint(state: TableState): string {
  const stake = exact(own.staked.value);
  const banking = own.bank.role.value === "banker";
  if (state.retired) {
    return t("牌桌已永久关闭，未结算的下注已退回", "Closed for good. Open stakes went back");
  }
  if (own.status.value !== "online") return t("与服务器断开", "Not connected to the server");
  if (state.paused) return t("牌桌暂停中", "The table is paused");
  if (state.delayed)
    return t("服务器暂时故障，本局稍后继续", "The server is held up. The round will go on");
  if (own.part.value.ranAway) {
    return banking
      ? t("你已逃跑，本局结束后下庄", "You ran away, and will be stood down")
      : t(`你已逃跑，失去本局的 ${stake}`, `You ran away, and lose this round's ${stake}`);
  }
  if (leavingAfter.value) return t("本局结束后离开", "Leaving when this round ends");
  if (state.deal || own.closed.value) return t("开牌中…", "Dealing…");
  if (banking) return t("你是庄家，不能下注", "You are the banker");
  if (own.betting.obstacle(0n) === Refusal.BELOW_BETTOR_MINIMUM) {
    return refusalText(Refusal.BELOW_BETTOR_MINIMUM, state.room);
  }
  if (!state.banker) return t("无人坐庄，本局不能下注", "With no banker, there are no bets");
  if (state.phase === Phase.WAITING) return t("下一局即将开始", "The next round is about to start");
  return own.staked.value
    ? t(`本局已下注 ${stake}`, `You have staked ${stake}`)
    : t("选一个筹码，再点下注区域", "Pick a chip, then tap an area");
}
