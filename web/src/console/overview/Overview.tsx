import type { Health } from "../../gen/jiule/v1/operator_pb";
import { t } from "../../shared/language";
import { useHealth } from "../data/rooms";
import { useMe } from "../data/session";
import { Chart } from "../parts/Chart";
import { sum } from "../parts/Grid";
import { Loaded } from "../parts/Loaded";
import { Figures, Screen } from "../parts/Screen";
import { Amount, Net } from "../parts/values";
import { Tables } from "../rooms/Tables";
import { whoName } from "../words/states";
import { timeOf } from "../words/time";
import { Findings } from "./Findings";

const MINUTE_MS = 60_000n;

export function Overview() {
  const health = useHealth();
  return (
    <Screen title={t("总览", "Overview")}>
      <Loaded reading={health}>
        {(data) => (
          <>
            <Findings health={data} />
            <LastHour health={data} />
            <Tables tables={data.tables} />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function LastHour({ health }: { health: Health }) {
  const seesCoins = useMe().may("read_books");
  const { online, headCounts, books } = health;
  const minutes = Array.from(
    { length: 60 },
    (_, at) => health.serverTimeMs / MINUTE_MS - 59n + BigInt(at),
  );
  const labels = minutes.map((minute) => timeOf(minute * MINUTE_MS).slice(0, 5));
  const heads = (who: "people" | "bots") =>
    minutes.map(
      (minute) => headCounts.find((one) => one.atMs / MINUTE_MS === minute)?.[who] ?? (online && 0),
    );
  const played = (field: "staked" | "houseNet") =>
    minutes.map(
      (minute) =>
        books && (books.minutes.find((one) => one.startsAtMs / MINUTE_MS === minute)?.[field] ?? 0),
    );
  const total = (field: "staked" | "houseNet") =>
    books && sum(books.minutes.map((one) => one[field]));
  const [staked, house] = [
    t("每分钟下注额", "Stakes each minute"),
    t("每分钟系统输赢", "The house's result each minute"),
  ];
  return (
    <>
      <Figures
        of={[
          [t("在线真人", "People online"), <Amount key="people" of={online?.people} />],
          [t("在线机器人", "Bots online"), <Amount key="bots" of={online?.bots} />],
          seesCoins && [
            t("近一小时下注额", "Stakes in the last hour"),
            <Amount key="staked" of={total("staked")} />,
          ],
          seesCoins && [
            t("近一小时系统输赢", "The house in the last hour"),
            <Net key="house" of={total("houseNet")} />,
          ],
        ]}
      />
      <div className="columns">
        <Chart
          title={t("在线人数", "Online")}
          kind="line"
          labels={labels}
          series={{ [whoName("people")]: heads("people"), [whoName("bots")]: heads("bots") }}
        />
        {seesCoins && (
          <Chart
            title={staked}
            kind="bar"
            labels={labels}
            series={{ [staked]: played("staked") }}
          />
        )}
        {seesCoins && (
          <Chart
            title={house}
            kind="bar"
            labels={labels}
            series={{ [house]: played("houseNet") }}
          />
        )}
      </div>
    </>
  );
}
