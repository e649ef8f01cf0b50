/** Controls that each keep one of a screen's filters in its address. */

import { DatePicker, Input, Select } from "antd";
import dayjs, { type Dayjs } from "dayjs";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { OperatorNamesSchema } from "../../gen/jiule/v1/operator_pb";
import { ListOperatorsResponseSchema } from "../../gen/jiule/v1/staff_pb";
import { t } from "../../shared/language";
import { serverNowMs, useRead } from "../data/api";
import { useFilters } from "../data/filters";
import { useNames } from "../data/rooms";
import { useMe } from "../data/session";
import { useFormerTables } from "../data/tables";
import { CLOCK, clockName } from "../words/states";
import { dateOf, OWN_ZONE } from "../words/time";

const TYPING_MS = 300;
const DATE = "YYYY-MM-DD";
const AS_TYPED = [DATE, "YYYY-M-D", "YYYY-MM-D", "YYYY-M-DD", "YYYY/MM/DD", "YYYY/M/D", "YYYYMMDD"];

interface TextProps {
  name: string;
  label: string;
  width?: number;
  autoFocus?: boolean;
  invalid?: boolean;
}

export function TextFilter({ name, label, width = 280, autoFocus, invalid }: TextProps) {
  const [filters, setFilters] = useFilters();
  const applied = filters[name] ?? "";
  const [typed, setTyped] = useState(applied);
  // An input method's letters are not yet the name that is meant.
  const [composing, setComposing] = useState(false);
  const sent = useRef(applied);
  const apply = useEffectEvent((text: string) => {
    sent.current = text;
    setFilters({ [name]: text });
  });
  useEffect(() => {
    if (applied !== sent.current) setTyped(applied);
    sent.current = applied;
  }, [applied]);
  useEffect(() => {
    if (composing || typed === sent.current) return;
    const timer = setTimeout(() => apply(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, composing]);
  return (
    <Input
      type="search"
      aria-label={label}
      aria-invalid={invalid}
      status={invalid ? "error" : undefined}
      placeholder={label}
      value={typed}
      maxLength={200}
      autoFocus={autoFocus}
      style={{ width }}
      onChange={(event) => setTyped(event.target.value)}
      onCompositionStart={() => setComposing(true)}
      onCompositionEnd={() => setComposing(false)}
    />
  );
}

export interface Choice {
  value: string;
  label: string;
}

export const choicesOf = (labels: Record<string, string>): Choice[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

interface ChoiceProps {
  name: string;
  label: string;
  choices: Choice[];
  /** What it is while the address does not say. */
  usual?: string;
  /** What holds, if that may differ from what the address says. */
  value?: string;
  /** The words for choosing none. */
  any?: string;
}

export function ChoiceFilter({ name, label, choices, usual = "", value, any }: ChoiceProps) {
  const [filters, setFilters] = useFilters();
  return (
    <Select
      aria-label={label}
      className="choice"
      popupMatchSelectWidth={false}
      showSearch={{ optionFilterProp: ["label", "value"] }}
      value={value ?? filters[name] ?? usual}
      options={any ? [{ value: "", label: any }, ...choices] : choices}
      onChange={(value) => setFilters({ [name]: value })}
    />
  );
}

export const dayIn = (text?: string) => (text && dayjs(text).isValid() ? dayjs(text) : null);

export function DayFilter({ name, label }: { name: string; label: string }) {
  const [filters, setFilters] = useFilters();
  return (
    <DatePicker
      aria-label={label}
      placeholder={label}
      format={AS_TYPED}
      value={dayIn(filters[name])}
      onChange={(day) => setFilters({ [name]: day?.format(DATE) })}
    />
  );
}

const ZONES = [OWN_ZONE, "UTC", "Asia/Shanghai", ...Intl.supportedValuesOf("timeZone")];

/** The days that were chosen, and the zone in which they begin and end: the server's, unless another was. */
export function useDays() {
  const [{ from, to, zone = "" }] = useFilters();
  const { timeZone = OWN_ZONE } = useMe();
  return { from, to, timeZone: ZONES.includes(zone) ? zone : timeZone };
}

/** `usual` is the words for the days that hold while none are chosen. */
export function DaysFilter({ usual, withZone = true }: { usual: string; withZone?: boolean }) {
  const [, setFilters] = useFilters();
  const { from, to, timeZone } = useDays();
  const zones = [...new Set([useMe().timeZone ?? OWN_ZONE, ...ZONES])];
  const today = dayjs(dateOf(serverNowMs(), timeZone));
  const lastMonth = today.subtract(1, "month");
  const presets: { label: string; value: [Dayjs, Dayjs] }[] = [
    { label: t("今天", "Today"), value: [today, today] },
    { label: t("昨天", "Yesterday"), value: [today.subtract(1, "day"), today.subtract(1, "day")] },
    { label: t("近 7 天", "The last 7 days"), value: [today.subtract(6, "day"), today] },
    { label: t("本月", "This month"), value: [today.startOf("month"), today] },
    {
      label: t("上月", "Last month"),
      value: [lastMonth.startOf("month"), lastMonth.endOf("month")],
    },
  ];
  return (
    <>
      <DatePicker.RangePicker
        aria-label={t("日期范围", "Dates")}
        placeholder={[t("开始日期", "First day"), t("结束日期", "Last day")]}
        classNames={{ popup: { root: "days-popup" } }}
        format={AS_TYPED}
        presets={presets}
        value={from || to ? [dayIn(from), dayIn(to)] : null}
        onChange={(days) =>
          setFilters({ from: days?.[0]?.format(DATE), to: days?.[1]?.format(DATE) })
        }
      />
      {withZone && (
        <ChoiceFilter
          name="zone"
          label={t("时区", "Time zone")}
          value={timeZone}
          choices={zones.map((value) => ({ value, label: value }))}
        />
      )}
      {!(from || to) && <span className="quiet">{usual}</span>}
    </>
  );
}

export function RoomFilter() {
  const present = useNames().roomChoices();
  // A room that has left the settings file still has its days in the books.
  const gone = [...new Set(useFormerTables().map((one) => one.roomId))]
    .filter((id) => !present.some((one) => one.value === id))
    .map((id) => ({ value: id, label: id }));
  return (
    <ChoiceFilter
      name="room"
      label={t("房间", "Room")}
      any={t("所有房间", "All rooms")}
      choices={[...present, ...gone]}
    />
  );
}

export function OperatorFilter() {
  const { data } = useRead(ListOperatorsResponseSchema, "operators", {}, { seconds: 0 });
  const logged = useRead(OperatorNamesSchema, "actions/operators", {}, { seconds: 0 }).data;
  const present = data?.operators.map(({ name }) => name);
  const labelOf = (name: string) => {
    if (name === CLOCK) return clockName();
    const isGone = present && !present.includes(name);
    return isGone ? t(`${name}（不在员工名单）`, `${name} (not on the staff)`) : name;
  };
  const names = new Set([...(present ?? []), ...(logged?.names ?? [])]);
  const choices = [...names].map((value) => ({ value, label: labelOf(value) }));
  return (
    <ChoiceFilter
      name="operator"
      label={t("操作员", "Operator")}
      any={t("所有操作员", "Any operator")}
      choices={choices}
    />
  );
}
