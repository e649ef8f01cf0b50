import dayjs from "dayjs";

type Ms = number | bigint;

export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Such as 2026-03-01 21:03:12, in either language. Swedish happens to write it so. */
export const dateAndTime = (atMs: Ms, timeZone = OWN_ZONE) =>
  new Date(Number(atMs)).toLocaleString("sv", { timeZone });

export const dateOf = (atMs: Ms, timeZone?: string) => dateAndTime(atMs, timeZone).slice(0, 10);

export const timeOf = (atMs: Ms) => dateAndTime(atMs).slice(11);

/** For somebody who may be elsewhere. */
export const withZone = (atMs: Ms) => dayjs(Number(atMs)).format("YYYY-MM-DD HH:mm:ss [(UTC]Z[)]");

export function offsetName(minutes: number): string {
  const [hours, rest] = [Math.floor(Math.abs(minutes) / 60), Math.abs(minutes) % 60];
  return `UTC${minutes < 0 ? "-" : "+"}${hours}${rest ? `:${rest}` : ""}`;
}

/** The minutes after midnight of 21, 21:30, 9pm, 9点半 or 晚上9点, in digits of any width. */
export function minutesIn(text: string): number | undefined {
  const form = /^(凌晨|早上|上午|中午|下午|晚上)?(\d{1,2})(?:[:.点时]?(\d\d|半)?分?)(am|pm)?$/;
  const [, part = "", hour, minute = "0", half] =
    form.exec(
      text
        .normalize("NFKC")
        .toLowerCase()
        .replace(/\s|左右/g, ""),
    ) ?? [];
  let hours = Number(hour);
  if (half === "pm" || part === "下午" || part === "晚上" || (part === "中午" && hours < 3)) {
    hours += hours < 12 ? 12 : 0;
  }
  if (hour === "12" && (half === "am" || part === "凌晨" || part === "晚上")) hours = 0;
  const minutes = minute === "半" ? 30 : Number(minute);
  return hours < 24 && minutes < 60 ? 60 * hours + minutes : undefined;
}

const ABOUT_MINUTES = 30;

/**
 * A whole day, or the hour round a time on it. With no day it is the last such time, and "9" may
 * mean 21:00. `otherwise` is then the reading that was not taken.
 */
export function stretchOf(day: string | undefined, about: string, now = dayjs()) {
  const date = day && dayjs(day).isValid() ? dayjs(day).startOf("day") : undefined;
  if (!about.trim())
    return date && { since: date, until: date.add(1, "day"), otherwise: undefined };
  const minutes = minutesIn(about);
  if (minutes === undefined) return undefined;
  const isVague =
    minutes < 720 && /^([1-9]|1[01](?!:))(?!\d)[^apm]*$/i.test(about.normalize("NFKC").trim());
  const [centre, other] = (isVague ? [minutes, minutes + 720] : [minutes])
    .map((one) =>
      (date ?? now)
        .startOf("day")
        .hour(Math.floor(one / 60))
        .minute(one % 60),
    )
    .map((at) => (!date && +at > +now.add(ABOUT_MINUTES, "minute") ? at.subtract(1, "day") : at))
    .sort((a, b) => +b - +a);
  return {
    since: centre.subtract(ABOUT_MINUTES, "minute"),
    until: centre.add(ABOUT_MINUTES, "minute"),
    otherwise: other?.format("HH:mm"),
  };
}
