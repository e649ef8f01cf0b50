import { AreaResult, type RoundRecord } from "../../gen/jiule/v1/game_pb";
import { signed, t } from "../../shared/language";
import { areaName, resultName } from "../../shared/words";
import { Name } from "../Name";
import { Replay } from "../panels/Replay";
import { own } from "../state/link";
import { show } from "../state/screen";
import { revealed, road } from "../state/table";

/** The round on the table joins the others only once its cards have been shown. */
function shownRounds(): RoundRecord[] {
  const current = own.table.value?.round ?? 0n;
  const over = revealed.value || own.table.value?.paused;
  return road.value.filter(({ round }) => round < current || (over && round === current));
}

export function Road() {
  const rounds = shownRounds();
  const won = (record: RoundRecord, door: number) => record.deal?.results[door] === AreaResult.WIN;
  return (
    <section class="box">
      <h2>
        {t("路单", "Trend")} <small>{t("最新在左，点击回放", "Newest first. Tap to replay")}</small>
      </h2>
      <div class="road">
        <div class="doors">
          {[0, 1, 2].map((door) => (
            <span key={door}>{areaName(door)}</span>
          ))}
        </div>
        <div class="columns">
          {rounds.map((record) => (
            <button
              type="button"
              key={record.round}
              title={t(`第 ${record.round} 局`, `Round ${record.round}`)}
              onClick={() => show(<Replay tableId={record.tableId} round={record.round} />)}
            >
              {[0, 1, 2].map((door) => (
                <i key={door} class={won(record, door) ? "won" : ""}>
                  {resultName(record.deal?.results[door] ?? 0).slice(0, 1)}
                </i>
              ))}
            </button>
          ))}
        </div>
      </div>
    </section>
  );
}

export function Winners() {
  const [last] = shownRounds();
  return (
    <section class="box">
      <h2>
        {t("大赢家", "Biggest winners")}
        {last && <small>{t(`第 ${last.round} 局`, `Round ${last.round}`)}</small>}
      </h2>
      {last?.winners.length ? (
        <ol class="ranks">
          {last.winners.map(({ player, net }) => (
            <li key={player?.playerId}>
              <Name player={player} />
              <b class="gain">{signed(net)}</b>
            </li>
          ))}
        </ol>
      ) : (
        <p class="quiet">{t("暂无", "None")}</p>
      )}
    </section>
  );
}
