/**
 * Reads times as people say them, in Chinese and English. A phrase gives each moment that it could
 * mean, or none if any part of it is not understood.
 *
 * chrono-node does not know that a night runs past midnight: it reads 昨晚1点 as 13:00, and "last
 * night at 11" as 11:00.
 */

import dayjs, { type Dayjs } from "dayjs";

/** Whether a phrase that does not say is about the past or the future. */
type Way = -1 | 1;
type Part = "small hours" | "morning" | "noon" | "afternoon" | "evening" | "night";

const DAY = 1440;
const ABOUT_MINUTES = 30;

/** Their hours are counted from the start of the day, so a night's go past 24. */
const PARTS: Record<Part, { words: RegExp; from: number; until: number }> = {
  "small hours": { words: /凌晨/, from: 0, until: 7 },
  morning: { words: /早上|早晨|清晨|清早|上午|早|morning/, from: 0, until: 13 },
  afternoon: { words: /下午|午后|afternoon/, from: 12, until: 20 },
  noon: { words: /中午|正午|lunchtime/, from: 10, until: 15 },
  evening: { words: /傍晚|黄昏/, from: 16, until: 21 },
  night: {
    words: /晚上|晚间|夜晚|深夜|半夜|午夜|夜里|夜间|晚|夜|night|evening/,
    from: 17,
    until: 30,
  },
};

const DAYS: [RegExp, number][] = [
  [/大前天/, -3],
  [/前[天日]|前(?=[晚夜])|(the )?day before yesterday|before last/, -2],
  [/昨[天日]?|yesterday|last(?= (night|evening))/, -1],
  [/大后天/, 3],
  [/后天|(the )?day after tomorrow/, 2],
  [/明[天日]?|tomorrow/, 1],
  [/今[天日]?|today|\bto(?=night)|this(?= (morning|afternoon|evening))/, 0],
];

const WEEKDAYS = "mon tue wed thu fri sat sun".split(" ");
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = `(${MONTHS.join("|")})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\\b\\.?`;
const NUMERALS = "零一二三四五六七八九";
const NUMBERS = [
  ..."zero one two three four five six seven eight nine ten eleven twelve".split(" "),
  ..."thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(" "),
];
const TENS = ["twenty", "thirty", "forty", "fifty"];
const [VARIANTS, USUAL] = ["點時鐘兩两後週禮號個〇裡裏間剛’", "点时钟二二后周礼号个零里里间刚'"];

/** What has yet to be understood of a phrase. */
class Phrase {
  rest: string;

  constructor(text: string) {
    this.rest = [...text.normalize("NFKC").toLowerCase()]
      .map((one) => USUAL[VARIANTS.indexOf(one)] ?? one)
      .join("")
      // Before the numerals, or 周六十点 would be 周60点.
      .replace(/(?:周|星期|礼拜)([一二三四五六日天])/, (_, day) => {
        const index = "一二三四五六".indexOf(day);
        return ` ${WEEKDAYS.at(index)} `;
      })
      // 两三点 is "two or three", which must not pass for 23.
      .replace(
        /([一二三四五六七八九])(?=[一二三四五六七八九](?![零一二三四五六七八九]*年))/g,
        "$1或",
      )
      .replace(/[零一二三四五六七八九]/g, (one) => `${NUMERALS.indexOf(one)}`)
      .replace(/(\d?)十(\d?)/g, (_, tens, ones) => `${tens || 1}${ones || 0}`)
      .replace(/[a-z]+/g, (word) => {
        if (TENS.includes(word)) return `${TENS.indexOf(word) + 2}_`;
        return NUMBERS.includes(word) ? `${NUMBERS.indexOf(word)}` : word;
      })
      .replace(/(\d)_(?:[ -](\d)\b)?/g, (_, tens, ones) => `${tens}${ones ?? 0}`)
      .replace("现在", "now")
      .replace(/左右|前后|大约|大概|差不多|的时候|[约在的钟整,~]/g, " ")
      .replace(/\b(at|on|about|around|roughly|in the)\b|o'? ?clock|-?ish\b/g, " ")
      .replace(/\s+/g, " ")
      .trim();
  }

  take(pattern: RegExp | string): string[] | undefined {
    const found = new RegExp(pattern).exec(this.rest);
    if (found) this.rest = this.rest.replace(found[0], " ").trim();
    return found?.slice(1);
  }
}

/** Such as 半小时前, "2 hours ago" or "in 10 minutes". */
function minutesFromNow(text: string): number | undefined {
  if (/^(刚才|刚刚|立即|马上|(just )?now)$/.test(text)) return 0;
  const form =
    /^(in)?(\d+(?:\.\d+)?|an?)?个?(半|halfan)?个?(分|min(?:ute)?s?|m|小时|hours?|hrs?|h)[以之]?(前|ago|后)?$/;
  const [, ahead, count, half, unit, side] = form.exec(text.replaceAll(" ", "")) ?? [];
  if (!(count || half) || !ahead === !side) return undefined;
  const units = (count?.startsWith("a") ? 1 : Number(count ?? 0)) + (half ? 0.5 : 0);
  return Math.round(units * (/^[分m]/.test(unit) ? 1 : 60)) * (ahead || side === "后" ? 1 : -1);
}

/** The nearest such date, where the year or the month is not given. Invalid if there is none. */
function dateNear(today: Dayjs, way: Way, day: number, month?: number, year?: number): Dayjs {
  const months = Array.from({ length: 13 }, (_, at) => today.date(1).add(way * at, "month"));
  const found = (year ? [dayjs(new Date(year, (month ?? 0) - 1))] : months)
    .filter((first) => first.month() + 1 === (month ?? first.month() + 1))
    .map((first) => first.date(day))
    .find((date) => date.date() === day && (year || way * date.diff(today) >= 0));
  return found ?? dayjs(null);
}

function takeWeekday(phrase: Phrase, today: Dayjs, way: Way): Dayjs | undefined {
  const names = `(${WEEKDAYS.join("|")})(?:s|rs?)?(?:day|nesday|urday)?\\b`;
  const [which = "", name] = phrase.take(`(?:(上|下|这|本|last|next|this)个? )?\\b${names}`) ?? [];
  if (!name) return undefined;
  const thisWeeks = today.add(WEEKDAYS.indexOf(name) - ((today.day() + 6) % 7), "day");
  const weeks = { 上: -1, 下: 1, 这: 0, 本: 0 }[which];
  if (weeks !== undefined) return thisWeeks.add(weeks, "week");
  const said = { last: -1, next: 1 }[which];
  const isOnTheWay = (said ?? way) * thisWeeks.diff(today) >= (said ? 1 : 0);
  return isOnTheWay ? thisWeeks : thisWeeks.add(said ?? way, "week");
}

function takeDay(phrase: Phrase, today: Dayjs, way: Way): Dayjs | undefined {
  const near = (day: string, month?: number, year?: string) =>
    dateNear(today, way, Number(day), month, Number(year) || undefined);
  let found = phrase.take(/(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?: ?[日号]|t|\b)/);
  if (found) return near(found[2], Number(found[1]), found[0]);
  found = phrase.take(/(?:(\d\d?) ?月 ?)?(\d\d?) ?[日号]/);
  if (found) return near(found[1], found[0] ? Number(found[0]) : undefined);
  const [nth, year] = ["(\\d\\d?)(?:st|nd|rd|th)?", "(?: (20\\d\\d)\\b)?"];
  found = phrase.take(`^${nth} (?:of )?${MONTH}${year}`);
  if (found) return near(found[0], MONTHS.indexOf(found[1]) + 1, found[2]);
  found = phrase.take(`\\b${MONTH} ${nth}\\b(?!:)${year}`);
  if (found) return near(found[1], MONTHS.indexOf(found[0]) + 1, found[2]);
  found = phrase.take(`\\b${nth} (?:of )?${MONTH}${year}`);
  if (found) return near(found[0], MONTHS.indexOf(found[1]) + 1, found[2]);
  found = phrase.take(/(\d+) ?(?:天前|days? ago)/);
  if (found) return today.subtract(Number(found[0]), "day");
  const named = DAYS.find(([words]) => phrase.take(words));
  return named ? today.add(named[1], "day") : takeWeekday(phrase, today, way);
}

interface Clock {
  hour: number;
  /** Negative for "ten to". */
  minutes: number;
  /** Written as a clock shows it. */
  isDigital: boolean;
  /** Such as 09:00 or 10:30, which is seldom written for the evening. */
  is24Hour: boolean;
}

function clockIn(rest: string): Clock | undefined {
  const text = rest
    .replace(/^(?:a )?quarter/, "15")
    .replace(/^half (past )?/, "30 past ")
    .replace(/(\d) ?刻/, (_, quarters) => `${15 * quarters}分`)
    .replace(/(\d) (?=\d)/, "$1:")
    .replaceAll(" ", "")
    .replace(/^(\d+)(?:min(?:ute)?s?)?(?:past|after)(\d+)$/, "$2点$1")
    .replace(/^(\d+)(?:min(?:ute)?s?)?(?:to|before)(\d+)$/, "$2点差$1")
    .replace(/^差(\d+)分(\d+)点$/, "$2点差$1");
  const digital = /^(\d\d?)(?:[:.h]?(\d\d)(?::[0-5]\d)?)?$/.exec(text);
  const spoken = /^(\d\d?)[点时](?:(差|过)?(\d\d?|半)分?)?$/.exec(text);
  if (!digital && !spoken) return undefined;
  const [hour, minute] = digital ? [digital[1], digital[2]] : [spoken?.[1], spoken?.[3]];
  const minutes = minute === "半" ? 30 : Number(minute ?? 0);
  if (Number(hour) > 24 || minutes > 59) return undefined;
  return {
    hour: Number(hour),
    minutes: spoken?.[2] === "差" ? -minutes : minutes,
    isDigital: !!digital?.[2],
    is24Hour: /^(0|\d\d:)/.test(text),
  };
}

/** The hours that it could be, from the start of the day that was named. The likeliest is first. */
function hoursOf({ hour, is24Hour }: Clock, parts: Part[], half?: string): number[] {
  let hours = hour === 0 || hour > 12 ? [hour] : [(hour % 12) + 12, hour % 12];
  if (half) hours = hours.filter((one) => one >= 12 === (half === "p"));
  // A day has a midnight at each end.
  if (!parts.length && hour === 12 && half === "a") return [0, 24];
  if (!parts.length && is24Hour && !half && (hour === 10 || hour === 11)) return [hour, hour + 12];
  if (!parts.length) return is24Hour && !half ? [hour] : hours.map((one) => one || 24);
  const within = (part: Part) => (one: number) =>
    PARTS[part].from <= one && one < PARTS[part].until;
  const others = parts.filter((part) => part !== "night");
  hours = hours.filter((one) => others.every((part) => within(part)(one)));
  if (!parts.includes("night")) return hours;
  return [...hours, ...hours.map((one) => one + 24)].filter(within("night"));
}

interface Reading {
  day?: Dayjs;
  /** From the start of the day, likeliest first. Empty if only a day, or a part of one, is named. */
  minutes: number[];
  part?: Part;
  clock?: Clock;
  /** 9点多 is any time until ten. */
  orLater?: boolean;
}

function readingOf(text: string, now: Dayjs, way: Way): Reading | undefined {
  const phrase = new Phrase(text);
  const fromNow = minutesFromNow(phrase.rest);
  if (fromNow !== undefined) {
    const at = now.add(fromNow, "minute");
    return { day: at.startOf("day"), minutes: [60 * at.hour() + at.minute()] };
  }
  // 昨晚 and "last night" are one night, but 昨天半夜 and "midnight on Friday" could be either of two.
  const isOneNight = /晚|[今昨前明]夜|\b(to)?night|evening/.test(phrase.rest);
  const day = takeDay(phrase, now.startOf("day"), way);
  phrase.rest = phrase.rest
    .replace(/(12 ?)?midnight|^[午半]夜$/, "12 night")
    .replace(/(12 ?)?\b(noon|midday)|^正午$/, "12 lunchtime");
  const parts = (Object.keys(PARTS) as Part[]).filter((part) =>
    [1, 2].map(() => phrase.take(PARTS[part].words)).some(Boolean),
  );
  const [half] = phrase.take(/([ap])\.? ?m\b\.?/) ?? [];
  const orLater = !!phrase.take(/多/);
  phrase.take(/^the\b/);
  if (day && !day.isValid()) return undefined;
  if (!phrase.rest) return half || parts[1] ? undefined : { day, minutes: [], part: parts[0] };
  const clock = clockIn(phrase.rest);
  let hours = clock ? hoursOf(clock, parts, half) : [];
  if (!clock || !hours.length) return undefined;
  if (parts.includes("night") && !isOneNight && hours[0] >= 24) hours = [hours[0], hours[0] - 24];
  if (parts[0] === "small hours" && clock.hour === 12 && !parts[1]) hours = [0, 24];
  // A full time stamp means just what it says.
  if (clock.is24Hour && !parts.length && !half && /^\s*\d{4}\D/.test(text)) hours = [clock.hour];
  const minutes = hours.map((hour) => 60 * hour + clock.minutes);
  return {
    day,
    minutes,
    part: parts.at(-1),
    clock: parts.length || half ? undefined : clock,
    orLater,
  };
}

/** By the clock, even on a day when that is put forward or back. */
const on = (day: Dayjs, minutes: number) =>
  dayjs(new Date(day.year(), day.month(), day.date(), 0, minutes));

export const written = (at: Dayjs) => at.format("YYYY-MM-DD HH:mm");

export const meansNow = (text = "") => minutesFromNow(new Phrase(text).rest) === 0;

/** Until morning, the night that began yesterday is still "tonight". */
const isStillTonight = (part: Part | undefined, day: Dayjs, now: Dayjs) =>
  part === "night" && now.hour() < 6 && day.isSame(now, "day");

/** Each time that could be meant for something to come. It needs a day, as in 明天凌晨3点. */
export function momentsIn(text: string | undefined, now: Dayjs): Dayjs[] {
  const { day, minutes = [], clock, part } = readingOf(text ?? "", now, 1) ?? {};
  if (!day) return [];
  if (clock?.isDigital) return [on(day, 60 * clock.hour + clock.minutes)];
  const sooner = isStillTonight(part, day, now) ? minutes.map((one) => one - DAY) : [];
  const all = [...new Set([...sooner, ...minutes])]
    .sort((a, b) => a - b)
    .map((one) => on(day, one));
  const toCome = all.filter((one) => +one >= +now);
  return toCome.length ? toCome : all.slice(-1);
}

/** The likeliest first. Nobody asks about what has yet to happen. */
function pastMoments({ minutes, part }: Reading, day: Dayjs | undefined, now: Dayjs): Dayjs[] {
  const hasCome = (at: Dayjs) => +at <= +now.add(ABOUT_MINUTES, "minute");
  if (!day) {
    const last = (one: number) => [1, 0, -1].map((days) => on(now, (one % DAY) + days * DAY));
    const all = minutes.flatMap((one) => last(one).find(hasCome) ?? []).sort((a, b) => +b - +a);
    return all.filter((one, index) => !one.isSame(all[index - 1] ?? null));
  }
  const all = minutes.map((one) => on(day, one));
  if (all.some(hasCome)) return all.filter(hasCome);
  // Until morning, people go on counting nights from the day before.
  const nightBefore = minutes.map((one) => on(day, one - DAY)).filter(hasCome);
  return part === "night" && now.hour() < 6 && nightBefore.length ? nightBefore : all;
}

export interface Stretch {
  since: Dayjs;
  until: Dayjs;
  /** The reading that was not taken, in words that mean only that. */
  otherwise?: string;
}

/**
 * A day, a part of one, or the hour round a time. A day in the words wins over the one that was
 * `chosen`. With no day it is the last such time, and "9" may mean 21:00.
 */
export function stretchOf(
  chosen: string | undefined,
  about: string,
  now: Dayjs,
): Stretch | undefined {
  const reading = readingOf(about, now, -1);
  if (!reading) return undefined;
  const day = reading.day ?? (chosen && dayjs(chosen).isValid() ? dayjs(chosen) : undefined);
  if (!reading.minutes.length) {
    const { from, until } = reading.part ? PARTS[reading.part] : { from: 0, until: 24 };
    const last = reading.part && now.subtract(now.hour() < from ? 1 : 0, "day");
    const date = day && !isStillTonight(reading.part, day, now) ? day : last;
    return date && { since: on(date, 60 * from), until: on(date, 60 * until) };
  }
  const [centre, other] = pastMoments(reading, day, now);
  return {
    since: centre.subtract(ABOUT_MINUTES, "minute"),
    until: centre.add(reading.orLater ? 60 : ABOUT_MINUTES, "minute"),
    otherwise: other && written(other),
  };
}
