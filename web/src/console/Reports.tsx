import { GetTotalsResponseSchema } from "../gen/jiule/v1/books_pb";
import { OperatorActionListSchema } from "../gen/jiule/v1/operator_pb";
import { exact, t, when } from "../shared/language";
import { read } from "./api";
import { amount, Export, List } from "./parts";

export function Totals() {
  const period = { days: 30, utcOffsetMinutes: -new Date().getTimezoneOffset() };
  return (
    <>
      <h1>{t("每日汇总", "Daily totals")}</h1>
      <div class="row">
        <Export name="totals.csv" query={period} />
        <Export name="ledger.csv" />
      </div>
      <List
        title={t("近 30 天，按本地时间", "The last 30 days, in local time")}
        load={async () => {
          const { periods } = await read(GetTotalsResponseSchema, "totals", period);
          return { items: periods.reverse(), cursor: "" };
        }}
        columns={{
          [t("日期", "Day")]: (one) => new Date(Number(one.startsAtMs)).toLocaleDateString("sv"),
          [t("房间", "Room")]: (one) => one.roomId,
          [t("局数", "Rounds")]: (one) => exact(one.rounds),
          [t("笔数", "Bets")]: (one) => exact(one.bets),
          [t("下注额", "Staked")]: (one) => exact(one.staked),
          [t("庄家输赢", "Bankers")]: (one) => amount(one.bankerNet),
          [t("其中系统", "Of that, the house")]: (one) => amount(one.houseNet),
          [t("逃跑罚没", "Forfeited")]: (one) => exact(one.forfeited),
        }}
      />
    </>
  );
}

export function Actions() {
  return (
    <>
      <h1>{t("操作日志", "Operators' actions")}</h1>
      <List
        title={t("最新在前", "Newest first")}
        load={async (before) => {
          const page = await read(OperatorActionListSchema, "actions", { before });
          return { items: page.actions, cursor: page.next ? `${page.next}` : "" };
        }}
        columns={{
          [t("时间", "When")]: (one) => when(one.createdAtMs),
          [t("操作人", "Who")]: (one) => one.operator,
          [t("操作", "What")]: (one) => `${one.action} ${one.subject}`,
          [t("详情", "Detail")]: (one) => one.detail,
          [t("原因", "Why")]: (one) => one.reason,
          [t("结果", "Outcome")]: (one) => one.outcome || t("未知", "not known"),
        }}
      />
    </>
  );
}
