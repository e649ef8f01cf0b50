import { t } from "../../shared/language";
import { DaysFilter, useDays } from "../parts/filters";
import { Screen, Section } from "../parts/Screen";
import { ExportButtons, exportName } from "./Downloads";

export function Exports() {
  const days = useDays();
  const kinds = {
    totals: t(
      "每个房间每天一行。不选日期时为近 30 天。",
      "A row for each room on each day. With no dates, the last 30 days.",
    ),
    ledger: t(
      "每笔金币变动一行。单个玩家的账本在他的页面导出。",
      "A row for each movement of coins. One player's ledger is on their own screen.",
    ),
    players: t(
      "在这些日子注册的玩家，每人一行。",
      "A row for each player who signed up on those days.",
    ),
  };
  return (
    <Screen title={t("导出", "Exports")}>
      <div className="row">
        <DaysFilter usual={t("不限日期", "Any day")} />
      </div>
      {Object.entries(kinds).map(([what, about]) => (
        <Section
          key={what}
          title={exportName(what)}
          actions={<ExportButtons what={what} query={days} />}
        >
          <p className="quiet">{about}</p>
        </Section>
      ))}
      <p className="quiet">
        {t(
          "导出时可以继续使用其他页面，但不要关闭或刷新。",
          "You can use other screens while a file is made, but do not close or reload this tab.",
        )}
      </p>
    </Screen>
  );
}
