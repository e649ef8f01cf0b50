import { useState } from "preact/hooks";
import { GetTotalsResponseSchema } from "../gen/jiule/v1/books_pb";
import { OperatorActionListSchema } from "../gen/jiule/v1/operator_pb";
import { exact, t, when } from "../shared/language";
import { read, timeZone } from "./api";
import { amount, Export, List } from "./parts";

const DAY_MS = 86_400_000;

const dayOf = (atMs: number) => new Date(atMs).toLocaleDateString("sv");

export function Totals() {
  const [days, setDays] = useState({
    from: dayOf(Date.now() - 29 * DAY_MS),
    to: dayOf(Date.now()),
  });
  const dayInput = (end: "from" | "to", label: string) => (
    <label>
      {label}{" "}
      <input
        type="date"
        value={days[end]}
        onChange={({ currentTarget }) => setDays({ ...days, [end]: currentTarget.value })}
      />
    </label>
  );
  return (
    <>
      <h1>{t("每日汇总", "Daily totals")}</h1>
      <div class="row days">
        {dayInput("from", t("从", "From"))}
        {dayInput("to", t("到", "To"))}
        <Export name="totals" query={days} />
        <Export name="ledger" query={days} />
      </div>
      <List
        key={`${days.from}/${days.to}`}
        title={t(`按 ${timeZone} 时间`, `Days in ${timeZone}`)}
        load={async () => {
          const { periods } = await read(GetTotalsResponseSchema, "totals", { ...days, timeZone });
          return { items: periods.reverse(), cursor: "" };
        }}
        columns={{
          [t("日期", "Day")]: (one) => dayOf(Number(one.startsAtMs)),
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
