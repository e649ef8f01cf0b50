import { useEffect, useState } from "preact/hooks";
import { Problem } from "../../client/http";
import { verdictOf } from "../../fairness/finding";
import { named } from "../../fairness/fromState";
import { AreaResult, type RoundRecord, Seat } from "../../gen/jiule/v1/game_pb";
import { RoundListSchema } from "../../gen/jiule/v1/play_pb";
import { verdictName } from "../../shared/Checks";
import { coins, t, when } from "../../shared/language";
import { useLoaded } from "../../shared/useLoaded";
import { areaName, resultName, seatName } from "../../shared/words";
import { Name } from "../Name";
import { witness } from "../state/fairness";
import { own } from "../state/link";
import { show } from "../state/screen";
import { readPublic } from "../state/session";
import { animate, LAST_STAGE } from "../state/table";
import { Deck, HandAt, Reasons } from "../table/Deal";
import { Fairness } from "./Fairness";
import { Failure, Panel } from "./Panel";

async function load(tableId: string, round: bigint): Promise<RoundRecord> {
  const path = `/v1/tables/${tableId}/rounds?before=${round + 1n}&limit=1`;
  const [record] = (await readPublic(RoundListSchema, path)).rounds;
  if (record?.round !== round) throw new Problem(404, "no such round");
  witness.noteRecord(tableId, record);
  return { ...record, tableId };
}

export function Replay({ tableId, round: first }: { tableId: string; round: bigint }) {
  const [round, setRound] = useState(first);
  const { value: record, error } = useLoaded(() => load(tableId, round), [round]);
  const onChange = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    if (/^[1-9]\d{0,14}$/.test(currentTarget.value)) setRound(BigInt(currentTarget.value));
  };
  return (
    <Panel title={t("牌局回放", "Replay")}>
      <div class="stepper">
        <button
          type="button"
          class="plain"
          disabled={round < 2n}
          onClick={() => setRound(round - 1n)}
        >
          {t("上一局", "Earlier")}
        </button>
        <input
          aria-label={t("局号", "Round")}
          inputMode="numeric"
          value={`${round}`}
          onInput={onChange}
        />
        <button type="button" class="plain" onClick={() => setRound(round + 1n)}>
          {t("下一局", "Later")}
        </button>
      </div>
      <Failure
        error={error}
        byStatus={{ 404: t("这一局还没有开牌", "That round has not been dealt") }}
      />
      {record && !error && <Played key={record.round} record={record} />}
    </Panel>
  );
}

function Played({ record }: { record: RoundRecord }) {
  const [stage, setStage] = useState(0);
  useEffect(() => animate(280, setStage), []);
  const { tableId, round } = record;
  const finding = witness.finding(tableId, round);
  const verdict = verdictOf(finding);
  if (!record.deal) return null;
  const deal = named(
    record.deal,
    finding?.proof?.acePoints ?? own.table.value?.room?.acePoints ?? 1,
  );
  return (
    <>
      <p class="quiet">
        {when(record.closesAtMs)} · <Name player={record.banker} />
      </p>
      <p class={`verdict ${verdict}`} role={verdict === "failed" ? "alert" : undefined}>
        {t(`第 ${round} 局：`, `Round ${round}: `) + verdictName(verdict)}
      </p>
      <div class="felt replay">
        {[Seat.BANKER, Seat.SHUN, Seat.TIAN, Seat.DAO].map((seat) => (
          <div key={seat} class={Seat[seat].toLowerCase()}>
            <small>{seatName(seat)}</small>
            <HandAt deal={deal} stage={stage} seat={seat} />
          </div>
        ))}
        <Deck deal={deal} stage={stage} />
      </div>
      {stage >= LAST_STAGE && (
        <>
          <Reasons deal={deal} />
          <ul class="outcomes">
            {deal.results.map((result, at) => (
              <li key={areaName(at)}>
                {areaName(at)}
                <b class={result === AreaResult.WIN ? "gain" : ""}>{resultName(result)}</b>
                <small>{coins(record.totals[at] ?? 0)}</small>
              </li>
            ))}
          </ul>
          <button
            type="button"
            class="plain"
            onClick={() => show(<Fairness tableId={tableId} round={round} />)}
          >
            {t("验证这一局", "Check this round")}
          </button>
        </>
      )}
    </>
  );
}
