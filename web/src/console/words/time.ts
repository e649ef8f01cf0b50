import dayjs from "dayjs";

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
