import type { GetTotalsResponse_Period as Period } from "../gen/jiule/v1/books_pb";
import type { TableState } from "../gen/jiule/v1/game_pb";
import { OverviewSchema } from "../gen/jiule/v1/operator_pb";
import { coins, exact, t } from "../shared/language";
import { useLoaded } from "../shared/useLoaded";
import { phaseName } from "../shared/words";
import { act, actions, read } from "./api";
import { Action, Chart, Failure, Figure, Grid, playerLink } from "./parts";

const LATE_MS = 8000;
const sum = (values: (bigint | number)[]) => values.reduce<number>((a, b) => a + Number(b), 0);

export function Overview() {
  const { value, error } = useLoaded(() => read(OverviewSchema, "overview"), [actions.value], 2000);
  if (!value) return <Failure error={error} />;
  const { tables, totals } = value;
  const nowMs = Number(value.serverTimeMs);
  const stuck = (state: TableState) =>
    !state.paused &&
    !state.retired &&
    (state.delayed || nowMs > Number(state.phaseEndsAtMs) + LATE_MS);
  const troubled = [...tables.filter(stuck).map((one) => one.tableId), ...value.silentTableIds];
  const byMinute = (pick: (period: Period) => bigint) =>
    Array.from({ length: 60 }, (_, at) => {
      const startsAtMs = BigInt((Math.floor(nowMs / 60_000) - 59 + at) * 60_000);
      return sum(totals?.periods.filter((one) => one.startsAtMs === startsAtMs).map(pick) ?? []);
    });
  const held = (key: "staked" | "frozen" | "houseBalance") =>
    totals ? coins(sum(totals.coins.map((room) => room[key]))) : "–";
  const status = (state: TableState) => {
    if (state.retired) return t("已永久关闭", "Retired");
    if (state.paused) return t("已暂停", "Paused");
    if (state.pausePending) return t("本局后暂停", "Pausing");
    return stuck(state) ? <b class="bad">{t("卡住", "Stuck")}</b> : phaseName(state.phase);
  };
  const problems = [
    error && t("网关没有响应", "The gateway does not answer"),
    !totals && value.scope !== "support" && t("钱包没有响应", "The wallet does not answer"),
    troubled.length && t("卡住的牌桌：", "Stuck tables: ") + troubled.slice(0, 10).join(", "),
  ].filter(Boolean);
  return (
    <>
      <h1 class={`health ${problems.length ? "bad" : "good"}`}>
        {problems.join(" · ") || t("所有牌桌运行正常", "All tables are healthy")}
      </h1>
      <div class="figures">
        <Figure
          label={t("在线玩家", "Players")}
          value={exact(sum(tables.map((one) => one.playerCount)))}
        />
        <Figure label={t("未结算下注", "Staked now")} value={held("staked")} />
        <Figure label={t("庄家冻结", "Frozen now")} value={held("frozen")} />
        <Figure label={t("系统余额", "The house's coins")} value={held("houseBalance")} />
      </div>
      <div class="figures">
        <Chart
          title={t("每分钟局数（近一小时）", "Rounds a minute, last hour")}
          values={byMinute((p) => p.rounds)}
        />
        <Chart title={t("每分钟下注笔数", "Bets a minute")} values={byMinute((p) => p.bets)} />
        <Chart
          title={t("每分钟下注额", "Coins staked a minute")}
          values={byMinute((p) => p.staked)}
        />
        <Chart title={t("庄家输赢", "Bankers' result")} values={byMinute((p) => p.bankerNet)} />
      </div>
      <section>
        <h2>{t("牌桌", "Tables")}</h2>
        <Grid
          rows={tables}
          columns={{
            [t("牌桌", "Table")]: (s) => <a href={`#/rounds/${s.tableId}`}>{s.tableId}</a>,
            [t("局", "Round")]: (s) => `${s.round}`,
            [t("状态", "Status")]: status,
            [t("人数", "Players")]: (s) => s.playerCount,
            [t("庄家", "Banker")]: (s) => playerLink(s.banker),
            [t("本局下注", "Staked")]: (s) => exact(sum(s.totals)),
            [t("公告", "Notice")]: (s) => s.notice,
            [t("操作", "Actions")]: (s) =>
              value.scope === "all" && !s.retired && <Controls state={s} />,
          }}
        />
      </section>
    </>
  );
}

function Controls({ state }: { state: TableState }) {
  const path = `tables/${state.tableId}`;
  return (
    <div class="row">
      <Action
        label={state.ownPause ? t("恢复", "Resume") : t("本局后暂停", "Pause after round")}
        run={(fields) => act(`${path}/${state.ownPause ? "resume" : "pause"}`, fields)}
      />
      <Action label={t("公告", "Notice")} run={(fields) => act(`${path}/notice`, fields)}>
        <label>
          {t("内容（留空即撤下）", "Text (empty takes it down)")}
          <input name="text" maxLength={200} />
        </label>
      </Action>
    </div>
  );
}
