import { Link } from "react-router";
import type { KnownTable } from "../../gen/jiule/v1/rooms_pb";
import { t } from "../../shared/language";
import { path } from "../data/api";
import { useFormerTables } from "../data/tables";
import { columnsOf, Grid } from "../parts/Grid";
import { Section } from "../parts/Screen";
import { Mark, When } from "../parts/values";
import { formerStates } from "../words/states";

export function FormerTables({ roomId }: { roomId?: string }) {
  const rows = useFormerTables().filter((one) => !roomId || one.roomId === roomId);
  if (!rows.length) return null;
  const { text, amount } = columnsOf<KnownTable>();
  const title = t("以前的牌桌", "Former tables");
  return (
    <Section title={title}>
      <Grid
        label={title}
        rows={rows}
        pageSize={20}
        keyOf={(one) => one.tableId}
        columns={[
          text(t("牌桌", "Table"), (one) => one.tableId),
          text(t("状态", "State"), (one) => <Mark>{formerStates()[one.state]}</Mark>),
          amount(t("局数", "Rounds"), (one) => one.lastRound),
          text(t("最后一局", "Last played"), (one) => <When at={one.lastClosesAtMs} />),
          text(t("记录", "Records"), ({ tableId }) => (
            <div className="row">
              <Link to={path`/rounds/${tableId}`}>{t("历史牌局", "Its rounds")}</Link>
              <Link to={path`/players/${`house:${tableId}`}`}>{t("系统账户", "Its house")}</Link>
            </div>
          )),
        ]}
      />
    </Section>
  );
}
