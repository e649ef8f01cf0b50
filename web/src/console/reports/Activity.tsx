import {
  type GetActivityResponse,
  type GetActivityResponse_Play,
  GetActivityResponseSchema,
} from "../../gen/jiule/v1/reports_pb";
import { t } from "../../shared/language";
import { useRead } from "../data/api";
import { useFilters } from "../data/filters";
import { Chart, percent } from "../parts/Chart";
import { ChoiceFilter, DaysFilter, RoomFilter } from "../parts/filters";
import { columnsOf, Grid } from "../parts/Grid";
import { Loaded } from "../parts/Loaded";
import { Screen, Section } from "../parts/Screen";
import { whoName } from "../words/states";
import { dateAndTime } from "../words/time";

export function useActivity(roomId?: string) {
  const [{ from, to }] = useFilters();
  return useRead(
    GetActivityResponseSchema,
    "reports/activity",
    { from, to, roomId },
    { seconds: 30 },
  );
}

export const datesIn = ({ coins, play }: GetActivityResponse) =>
  [...new Set([...coins, ...play].map((one) => one.date))].sort();

export function WhoFilter({ kinds, usual }: { kinds: string[]; usual: string }) {
  const choices = kinds.map((value) => ({ value, label: whoName(value) }));
  return <ChoiceFilter name="who" label={t("对象", "Whose")} usual={usual} choices={choices} />;
}

export function AsOf({ report }: { report: GetActivityResponse }) {
  const { timeZone: zone, otherZoneUntil: until } = report;
  const at = dateAndTime(report.countedUntilMs, zone);
  return (
    <p className="quiet">
      {t(`按 ${zone} 划分日期，统计到 ${at}。`, `Days are in ${zone}. Counted up to ${at}.`)}
      {until &&
        t(
          `${until} 及以前的日期是按另一个时区统计的。`,
          ` The days up to ${until} were counted in another zone.`,
        )}
    </p>
  );
}

export function Activity() {
  const [{ room = "", who = "people" }] = useFilters();
  const reading = useActivity(room);
  const { text, figure, amount, net } = columnsOf<GetActivityResponse_Play>();
  const [active, fresh] = [t("活跃玩家", "Active"), t("新玩家", "New")];
  const [nextDay, seventh] = [t("次日留存", "Back the next day"), t("七日留存", "Back on day 7")];
  const title = t("按日期", "By day");
  return (
    <Screen title={t("活跃与留存", "Activity and retention")}>
      <div className="row">
        <DaysFilter usual={t("近 30 天", "The last 30 days")} withZone={false} />
        <RoomFilter />
        <WhoFilter kinds={["people", "bots", "all"]} usual="people" />
      </div>
      <Loaded reading={reading}>
        {(report) => {
          const rows = report.play.filter((one) => one.roomId === room && one.who === who);
          const labels = datesIn(report);
          const days = labels.map((date) => rows.find((one) => one.date === date));
          return (
            <>
              <div className="columns">
                <Chart
                  title={t("玩家数", "Players")}
                  kind="line"
                  labels={labels}
                  series={{
                    [active]: days.map((one) => one?.active ?? 0),
                    [fresh]: days.map((one) => one?.new ?? 0),
                  }}
                />
                <Chart
                  title={t("新玩家留存", "New players who came back")}
                  kind="line"
                  shares
                  labels={labels}
                  series={{
                    [nextDay]: days.map((one) => one?.nextDayRetention),
                    [seventh]: days.map((one) => one?.sevenDayRetention),
                  }}
                />
              </div>
              <Section title={title}>
                <Grid
                  label={title}
                  summed
                  pageSize={31}
                  rows={rows.reverse()}
                  keyOf={(one) => one.date}
                  columns={[
                    text(t("日期", "Day"), (one) => one.date),
                    // A player who is active on two days is one player.
                    { ...amount(active, (one) => one.active), total: undefined },
                    amount(fresh, (one) => one.new),
                    figure(nextDay, (one) => percent(one.nextDayRetention)),
                    figure(seventh, (one) => percent(one.sevenDayRetention)),
                    amount(t("局数", "Rounds"), (one) => one.rounds),
                    amount(t("下注额", "Stakes"), (one) => one.staked),
                    net(t("他们的输赢", "Their result"), (one) => one.net),
                    net(t("系统对他们的输赢", "The house's against them"), (one) => one.houseNet),
                  ]}
                />
                <AsOf report={report} />
              </Section>
            </>
          );
        }}
      </Loaded>
    </Screen>
  );
}
