import { Problem } from "../client/http";
import { ListRoundResultsResponseSchema } from "../gen/jiule/v1/books_pb";
import { RoundDetailSchema } from "../gen/jiule/v1/operator_pb";
import { RoundListSchema } from "../gen/jiule/v1/play_pb";
import { Card } from "../shared/Card";
import { exact, t, when } from "../shared/language";
import { useLoaded } from "../shared/useLoaded";
import { areaName, handName, resultName, seatName } from "../shared/words";
import { read, save } from "./api";
import { Bets, resultColumns } from "./Players";
import {
  Archived,
  amount,
  Failure,
  Figure,
  Grid,
  List,
  playerLink,
  roundLink,
  toTheMillisecond,
} from "./parts";

export function Rounds({ tableId }: { tableId: string }) {
  const open = (event: Event) => {
    event.preventDefault();
    location.hash = `#/rounds/${tableId}/${new FormData(event.target as HTMLFormElement).get("round")}`;
  };
  return (
    <>
      <h1>{tableId}</h1>
      <form class="row" onSubmit={open}>
        <input name="round" aria-label={t("局号", "Round number")} pattern="[0-9]+" required />
        <button type="submit">{t("打开这一局", "Open that round")}</button>
      </form>
      <List
        title={t("已开牌的牌局", "Revealed rounds")}
        load={async (before) => {
          const path = `tables/${encodeURIComponent(tableId)}/rounds`;
          const { rounds } = await read(RoundListSchema, path, { before, limit: 30 });
          return { items: rounds, cursor: rounds.length === 30 ? `${rounds[29].round}` : "" };
        }}
        columns={{
          [t("牌局", "Round")]: roundLink,
          [t("时间", "Closed")]: (one) => when(one.closesAtMs),
          [t("庄家", "Banker")]: (one) => playerLink(one.banker),
          [t("笔数", "Bets")]: (one) => exact(one.betCount),
          [t("庄家输赢", "Banker's result")]: (one) => amount(one.bankerNet),
        }}
      />
    </>
  );
}

export function Round({ tableId, round }: { tableId: string; round: string }) {
  const path = `tables/${encodeURIComponent(tableId)}/rounds/${encodeURIComponent(round)}`;
  const { value, error } = useLoaded(() => read(RoundDetailSchema, path), []);
  const deal = value?.record?.deal;
  if (error instanceof Problem && error.reason === "archived") {
    const what = t(`${tableId}/${round} 已归档。`, `${tableId}/${round} is archived.`);
    return <Archived what={what} flags={`--table ${tableId} --round ${round}`} />;
  }
  if (!value?.record || !deal) return <Failure error={error} />;
  const { record, proof } = value;
  return (
    <>
      <h1>
        {tableId}/{round}{" "}
        <small>
          {t("停止下注于", "Betting closed at")} {toTheMillisecond(record.closesAtMs)}
        </small>
      </h1>
      <div class="figures">
        <Figure label={t("翻开的牌", "Turned")} value={<Card card={deal.turned} />} />
        {deal.hands.map((hand) => (
          <Figure
            key={hand.seat}
            label={`${seatName(hand.seat)}: ${handName(hand)}`}
            value={
              <span class="cards">
                <Card card={hand.cards[0]} />
                <Card card={hand.cards[1]} />
              </span>
            }
          />
        ))}
      </div>
      <div class="pair">
        <section>
          <h2>
            {t("庄家", "Banker")} {playerLink(record.banker)} {amount(record.bankerNet)}
          </h2>
          <Grid
            rows={[0, 1, 2, 3, 4, 5]}
            columns={{
              [t("区域", "Area")]: areaName,
              [t("下注", "Staked")]: (at) => exact(record.totals[at]),
              [t("结果", "Result")]: (at) => resultName(deal.results[at]),
            }}
          />
        </section>
        <section>
          <h2>{t("证明", "Proof")}</h2>
          <code>{proof}</code>
          <button type="button" onClick={() => save(`${tableId}-${round}.json`, new Blob([proof]))}>
            {t("下载，供 jiule verify 使用", "Download, for jiule verify")}
          </button>
        </section>
      </div>
      <List
        title={t("结算", "Settlement")}
        load={async (cursor) => {
          const query = { cursor, limit: 20 };
          const page = await read(ListRoundResultsResponseSchema, `${path}/results`, query);
          return { items: page.results, cursor: page.cursor };
        }}
        columns={resultColumns()}
      />
      <Bets path={path} />
    </>
  );
}
