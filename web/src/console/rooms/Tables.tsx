import { Link } from "react-router";
import type { Health_Table } from "../../gen/jiule/v1/operator_pb";
import { t } from "../../shared/language";
import { path } from "../data/api";
import { useFilters } from "../data/filters";
import { useNames } from "../data/rooms";
import { useMe } from "../data/session";
import { isSo } from "../overview/Findings";
import { ChoiceFilter, choicesOf, TextFilter } from "../parts/filters";
import { columnsOf, Grid } from "../parts/Grid";
import { TableLink, Who } from "../parts/links";
import { Section } from "../parts/Screen";
import { Amount, Mark } from "../parts/values";
import { tableStatuses } from "../words/states";

const houseStates = (): Record<string, string> => ({
  empty: t("系统金币不足", "House empty"),
  low: t("系统金币偏低", "House low"),
});

/** From the least to the worst. */
const TROUBLES = [
  "pausing",
  "paused",
  "maintenance",
  "retired",
  "low",
  "no_cover",
  "no_banker",
  "empty",
  "delayed",
  "silent",
  "halted",
];

const troubleOf = ({ status, house = "" }: Health_Table) =>
  Math.max(TROUBLES.indexOf(status), TROUBLES.indexOf(house));

export function StatusMark({ status }: { status: string }) {
  const [words, tone] = tableStatuses()[status] ?? [status];
  return <Mark tone={tone}>{words}</Mark>;
}

/** Those in trouble come first, so that they are on the first page of hundreds. */
export function Tables({ tables }: { tables: Health_Table[] }) {
  const seesCoins = useMe().may("read_books");
  const { nameOf } = useNames();
  const [{ state, table = "" }] = useFilters();
  const wanted = table.trim().toLowerCase();
  const rows = tables
    .filter((one) => !state || isSo(one, state))
    .filter(
      (one) => !wanted || `${nameOf(one.tableId)} ${one.tableId}`.toLowerCase().includes(wanted),
    )
    .sort((a, b) => troubleOf(b) - troubleOf(a));
  const states = Object.entries(tableStatuses()).map(([value, [label]]) => ({ value, label }));
  const withNotice = { value: "own_notice", label: t("有单独的公告", "Has its own notice") };
  const { text, prose, figure, amount } = columnsOf<Health_Table>();
  const filters = (
    <>
      <TextFilter name="table" label={t("查找牌桌", "Find a table")} width={180} />
      <ChoiceFilter
        name="state"
        label={t("状态", "State")}
        any={t("所有状态", "Any state")}
        choices={[...states, ...choicesOf(houseStates()), withNotice]}
      />
    </>
  );
  return (
    <Section title={t("牌桌", "Tables")} actions={filters}>
      <Grid
        label={t("牌桌", "Tables")}
        rows={rows}
        pageSize={20}
        keyOf={(one) => one.tableId}
        columns={[
          text(t("牌桌", "Table"), (one) => <TableLink id={one.tableId} />),
          text(t("状态", "State"), (one) => (
            <>
              <StatusMark status={one.status} />
              {one.ownPause && <Mark>{t("单独暂停", "Its own pause")}</Mark>}
              {one.house && (
                <Mark tone={one.house === "empty" ? "bad" : "warn"}>
                  {houseStates()[one.house]}
                </Mark>
              )}
            </>
          )),
          tables.some((one) => one.ownNotice) &&
            prose(t("本桌公告", "Its own notice"), (one) => <bdi>{one.ownNotice}</bdi>),
          text(t("庄家", "Banker"), (one) => <Who player={one.banker} />),
          figure(t("局号", "Round"), (one) => `${one.round || "–"}`),
          amount(t("人数", "Players"), (one) => one.playerCount),
          amount(t("本局下注", "Staked now"), (one) => one.staked),
          seesCoins &&
            figure(t("系统金币", "The house's coins"), ({ tableId, houseCoins }) =>
              houseCoins === undefined ? (
                "–"
              ) : (
                <Link to={path`/players/${`house:${tableId}`}`}>
                  <Amount of={houseCoins} />
                </Link>
              ),
            ),
        ]}
      />
    </Section>
  );
}
