import dayjs, { type Dayjs } from "dayjs";

type Ms = number | bigint;

export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Such as 2026-03-01 21:03:12, in either language. Swedish happens to write it so. */
export function dateAndTime(atMs: Ms, timeZone = OWN_ZONE): string {
  // Not every browser knows a fixed offset as a zone.
  const [, sign, hours, minutes] = /^UTC([+-])(\d\d):(\d\d)$/.exec(timeZone) ?? [];
  if (!sign) return new Date(Number(atMs)).toLocaleString("sv", { timeZone });
  return dateAndTime(Number(atMs) + Number(`${sign}60000`) * (60 * +hours + +minutes), "UTC");
}

export const dateOf = (atMs: Ms, timeZone?: string) => dateAndTime(atMs, timeZone).slice(0, 10);

export const timeOf = (atMs: Ms) => dateAndTime(atMs).slice(11);

/** For somebody who may be elsewhere. */
export const withZone = (atMs: Ms) => dayjs(Number(atMs)).format("YYYY-MM-DD HH:mm:ss [(UTC]Z[)]");

const NUMERALS = "零一二三四五六七八九";

/** Any width of digit, and 九 or 二十一, as plain digits. 昨晚 and 今早 become 昨天晚上 and 今天早上. */
const plain = (text: string) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s|左右|前后|大约|大概|[多钟整]/g, "")
    .replace(/两/g, "二")
    .replace(/[零一二三四五六七八九]/g, (one) => `${NUMERALS.indexOf(one)}`)
    .replace(/(\d?)十(\d?)/g, (_, tens, ones) => `${tens || 1}${ones || 0}`)
    .replace(/^([今昨前])([早晚])上?/, "$1天$2上");

/** The minutes after midnight of 21, 21:30, 9pm, 九点半 or 晚上9点. */
function minutesIn(text: string): number | undefined {
  const form = /^(凌晨|早上|上午|中午|下午|晚上)?(\d{1,2})(?:[:.点时]?(\d\d|半)?分?)(am|pm)?$/;
  const [, part = "", hour, minute = "0", half] = form.exec(text) ?? [];
  let hours = Number(hour);
  if (half === "pm" || part === "下午" || part === "晚上" || (part === "中午" && hours < 3)) {
    hours += hours < 12 ? 12 : 0;
  }
  if (hour === "12" && (half === "am" || part === "凌晨" || part === "晚上")) hours = 0;
  const minutes = minute === "半" ? 30 : Number(minute);
  return hours < 24 && minutes < 60 ? 60 * hours + minutes : undefined;
}

const on = (day: Dayjs, minutes: number) =>
  day
    .startOf("day")
    .hour(Math.floor(minutes / 60))
    .minute(minutes % 60);

/** Such as 2026-12-31 3:00, 2026/12/31 21:00 or 2026年12月31日凌晨3点. */
export function momentIn(text = ""): Dayjs | undefined {
  const form = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)[日号t\s]+(.+)$/i;
  const [, year, month, day, time = ""] = form.exec(text.normalize("NFKC").trim()) ?? [];
  const [date, minutes] = [dayjs(new Date(+year, +month - 1, +day)), minutesIn(plain(time))];
  const exists = date.month() === +month - 1 && date.date() === +day;
  return exists && minutes !== undefined ? on(date, minutes) : undefined;
}

const ABOUT_MINUTES = 30;

/**
 * A whole day, or the hour round a time on it. With no day it is the last such time, and "9" may
 * mean 21:00. `otherwise` is then the reading that was not taken.
 */
export function stretchOf(day: string | undefined, about: string, now: Dayjs) {
  const [, named = "", time] = /^([今昨前]天|today|yesterday)?(.*)$/.exec(plain(about)) ?? [];
  const daysAgo = { 今天: 0, 昨天: 1, 前天: 2, today: 0, yesterday: 1 }[named];
  const chosen = day && dayjs(day).isValid() ? dayjs(day) : undefined;
  const date = (daysAgo === undefined ? chosen : now.subtract(daysAgo, "day"))?.startOf("day");
  if (!time) return date && { since: date, until: date.add(1, "day"), otherwise: undefined };
  const minutes = minutesIn(time);
  if (minutes === undefined) return undefined;
  const isVague = minutes < 720 && /^([1-9]|1[01](?!:))(?!\d)[^apm]*$/.test(time);
  const [centre, other] = (isVague ? [minutes, minutes + 720] : [minutes])
    .map((one) => on(date ?? now, one))
    .map((at) => (!date && +at > +now.add(ABOUT_MINUTES, "minute") ? at.subtract(1, "day") : at))
    .sort((a, b) => +b - +a);
  return {
    since: centre.subtract(ABOUT_MINUTES, "minute"),
    until: centre.add(ABOUT_MINUTES, "minute"),
    otherwise: other && named + other.format("HH:mm"),
  };
}
