import {
  type GetTotalsResponse_Coins,
  type GetTotalsResponse_Period,
  GetTotalsResponseSchema,
} from "../../gen/jiule/v1/books_pb";
import { t } from "../../shared/language";
import { useRead } from "../data/api";
import { useFilters } from "../data/filters";
import { Chart } from "../parts/Chart";
import { DaysFilter, RoomFilter, useDays } from "../parts/filters";
import { columnsOf, Grid, sum } from "../parts/Grid";
import { Loaded } from "../parts/Loaded";
import { RoomLink } from "../parts/links";
import { Screen, Section } from "../parts/Screen";
import { dateOf } from "../words/time";
import { ExportButtons } from "./Downloads";

export function Totals() {
  const [{ room }] = useFilters();
  const days = useDays();
  const reading = useRead(GetTotalsResponseSchema, "totals", days, { seconds: 30 });
  const inRoom = (one: { roomId: string }) => !room || one.roomId === room;
  return (
    <Screen title={t("每日汇总", "Totals")} actions={<ExportButtons what="totals" query={days} />}>
      <div className="row">
        <DaysFilter usual={t("近 30 天", "The last 30 days")} />
        <RoomFilter />
        {room && (
          <span className="quiet">
            {t("导出的文件仍包含所有房间", "An export still holds every room")}
          </span>
        )}
      </div>
      <Loaded reading={reading}>
        {({ periods, coins, timeZone }) => (
          <>
            <Days periods={periods.filter(inRoom)} zone={timeZone ?? days.timeZone} />
            <Held coins={coins.filter(inRoom)} />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function Days({ periods, zone }: { periods: GetTotalsResponse_Period[]; zone: string }) {
  const { text, amount, net } = columnsOf<GetTotalsResponse_Period>();
  const starts = [...new Set(periods.map((one) => one.startsAtMs))].sort((a, b) => Number(a - b));
  const labels = starts.map((at) => dateOf(at, zone).slice(5));
  const daily = (field: "staked" | "houseNet") =>
    starts.map((at) => sum(periods.flatMap((one) => (one.startsAtMs === at ? [one[field]] : []))));
  const [staked, house] = [t("下注额", "Stakes"), t("系统输赢", "The house's result")];
  const title = t(`按日期和房间（${zone}）`, `By day and room, in ${zone}`);
  return (
    <>
      {starts.length > 1 && (
        <div className="columns">
          <Chart title={staked} kind="bar" labels={labels} series={{ [staked]: daily("staked") }} />
          <Chart title={house} kind="bar" labels={labels} series={{ [house]: daily("houseNet") }} />
        </div>
      )}
      <Section title={title}>
        <Grid
          label={title}
          summed
          pageSize={50}
          rows={[...periods].sort((a, b) => Number(b.startsAtMs - a.startsAtMs))}
          keyOf={(one) => `${one.startsAtMs} ${one.roomId}`}
          empty={t("这些日子没有牌局", "No round was played on those days")}
          columns={[
            text(t("日期", "Day"), (one) => dateOf(one.startsAtMs, zone)),
            text(t("房间", "Room"), (one) => <RoomLink id={one.roomId} />),
            amount(t("局数", "Rounds"), (one) => one.rounds),
            amount(t("注数", "Bets"), (one) => one.bets),
            amount(staked, (one) => one.staked),
            net(house, (one) => one.houseNet),
            net(t("玩家庄家输赢", "Other bankers' result"), (one) => one.bankerNet - one.houseNet),
            net(t("闲家输赢", "Bettors' result"), (one) => -one.bankerNet - one.forfeited),
            amount(t("逃跑没收", "Forfeited"), (one) => one.forfeited),
          ]}
        />
      </Section>
    </>
  );
}

function Held({ coins }: { coins: GetTotalsResponse_Coins[] }) {
  const { text, amount } = columnsOf<GetTotalsResponse_Coins>();
  const title = t("此刻各房间的金币", "Coins in the rooms now");
  return (
    <Section title={title}>
      <Grid
        label={title}
        summed
        rows={coins}
        keyOf={(one) => one.roomId}
        columns={[
          text(t("房间", "Room"), (one) => <RoomLink id={one.roomId} />),
          amount(t("下注中", "Staked"), (one) => one.staked),
          amount(t("庄家冻结", "Frozen by bankers"), (one) => one.frozen),
          amount(t("系统金币", "The house's coins"), (one) => one.houseBalance),
        ]}
      />
    </Section>
  );
}
