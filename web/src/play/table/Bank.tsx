import { Phase, PlayerKind, Refusal, type TableState } from "../../gen/jiule/v1/game_pb";
import { coins, signed, t, tone } from "../../shared/language";
import { refusalText } from "../../shared/words";
import { Name } from "../Name";
import { cover } from "../state/bets";
import { client, me } from "../state/link";
import { say } from "../state/screen";
import { banking, shownBankerNet } from "../state/table";

export function Banker({ state }: { state: TableState }) {
  const { banker, bankerRoundsLeft: left, frozen } = state;
  return (
    <div class="banker">
      <span class="crest" aria-hidden="true">
        庄
      </span>
      <div data-testid="banker">
        <Name player={banker} />
        {banker && banker.kind !== PlayerKind.HOUSE && (
          <small>
            {state.bankerLeaving
              ? t("本局后下庄", "Last round")
              : t(`还剩 ${left} 局`, `${left} left`)}
            {" · "}
            <b class={tone(shownBankerNet.value)}>{signed(shownBankerNet.value)}</b>
          </small>
        )}
      </div>
      <div class="cover">
        <small>
          {t("还可下注", "Covers")} <b>{frozen ? coins(cover.value) : "–"}</b>
        </small>
        <i>
          <i style={{ width: `${frozen ? (100 * Number(cover.value)) / Number(frozen) : 0}%` }} />
        </i>
      </div>
    </div>
  );
}

export function BankButton({ state }: { state: TableState }) {
  const { tableId } = state;
  const place = state.queue.findIndex((one) => one.playerId === me.value?.playerId) + 1;
  const act = async () => {
    const link = client.value;
    if (!link) return;
    const later = banking.value && state.phase !== Phase.WAITING;
    const { refusal } = await (banking.value
      ? link.stepDown(tableId, true)
      : place
        ? link.withdrawApplication(tableId)
        : link.applyToBank(tableId));
    const least = coins(state.room?.bankerMinimum ?? 0);
    if (refusal === Refusal.BELOW_BANKER_MINIMUM) {
      say(t(`上庄需要 ${least} 金币`, `You need ${least} coins to bank`));
    } else if (refusal) say(refusalText(refusal));
    else if (later) say(t("本局结束后下庄", "You will step down when this round ends"));
  };
  return (
    <button
      type="button"
      class="plain"
      disabled={banking.value && state.bankerLeaving}
      onClick={act}
    >
      {banking.value
        ? t("我要下庄", "Step down")
        : place
          ? t(`取消排队 #${place}`, `Withdraw #${place}`)
          : t("我要上庄", "Bank")}
    </button>
  );
}

export function Queue({ state }: { state: TableState }) {
  const least = coins(state.room?.bankerMinimum ?? 0);
  return (
    <section class="box">
      <h2>{t("上庄队列", "Queue to bank")}</h2>
      {state.queue.length ? (
        <ol class="ranks">
          {state.queue.map((player) => (
            <li key={player.playerId}>
              <Name player={player} />
            </li>
          ))}
        </ol>
      ) : (
        <p class="quiet">
          {t(`无人排队。有 ${least} 金币即可上庄。`, `Nobody is waiting. It takes ${least} coins.`)}
        </p>
      )}
    </section>
  );
}
