/** The trend chart, 路单. */

import { AreaResult, type RoundRecord } from "../../gen/jiule/v1/game_pb";
import { t } from "../../shared/language";
import { areaName, resultName } from "../../shared/words";
import { Panel } from "../panels/Panel";
import { Replay } from "../panels/Replay";
import { show } from "../state/screen";
import { shownRounds } from "../state/table";

const DOORS = [0, 1, 2];
const MOST_IN_STRIP = 30;

function Marks({ record }: { record: RoundRecord }) {
  return DOORS.map((door) => {
    const result = record.deal?.results[door] ?? 0;
    return (
      <i key={door} class={result === AreaResult.WIN ? "won" : ""}>
        {resultName(result).slice(0, 1)}
      </i>
    );
  });
}

export function Road() {
  return (
    <button type="button" class="road" onClick={() => show(<Trend />)}>
      <span class="unseen">{t("路单", "Trend")}</span>
      <span class="doors" aria-hidden="true">
        {DOORS.map((door) => (
          <span key={door}>{areaName(door)}</span>
        ))}
      </span>
      <span class="columns" aria-hidden="true">
        {shownRounds.value.slice(0, MOST_IN_STRIP).map((record) => (
          <span key={record.round}>
            <Marks record={record} />
          </span>
        ))}
      </span>
    </button>
  );
}

function Trend() {
  const rounds = shownRounds.value;
  return (
    <Panel title={t("路单", "Trend")}>
      <p class="quiet">
        {t(
          "最新的在前，点击可回放。路单不能预测下一局。",
          "Newest first. Tap a round to replay it. The trend predicts nothing.",
        )}
      </p>
      <div class="trend">
        <span class="doors">
          <small>{t("局", "Round")}</small>
          {DOORS.map((door) => (
            <span key={door}>{areaName(door)}</span>
          ))}
        </span>
        {rounds.map((record) => (
          <button
            type="button"
            key={record.round}
            title={t(`第 ${record.round} 局`, `Round ${record.round}`)}
            onClick={() =>
              show(<Replay tableId={record.tableId} round={record.round} back={<Trend />} />)
            }
          >
            <small>{`${record.round}`}</small>
            <Marks record={record} />
          </button>
        ))}
      </div>
    </Panel>
  );
}
