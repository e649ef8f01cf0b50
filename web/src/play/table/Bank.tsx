import { PlayerKind, type TableState } from "../../gen/jiule/v1/game_pb";
import { coins, signed, t, tone } from "../../shared/language";
import { Name } from "../Name";
import { own } from "../state/link";
import { shownBankerNet } from "../state/table";

export function Banker({ state }: { state: TableState }) {
  const { banker, bankerRoundsLeft: left, frozen } = state;
  const { cover } = own.betting;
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
