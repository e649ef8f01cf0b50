import dayjs from "dayjs";
import { expect, test } from "vitest";
import { meansNow, momentsIn, stretchOf } from "../src/console/words/typedTimes";

const MONDAY_AT_8 = dayjs("2026-03-02 08:00");
const FORM = "MM-DD HH:mm";

/** The time that is taken, and then the one that is offered. */
function meant(about: string, day = "", now = MONDAY_AT_8) {
  const stretch = stretchOf(day, about, now);
  const both = [stretch?.since.add(30, "minute").format(FORM), stretch?.otherwise?.slice(5)];
  return both.filter(Boolean).join(" or ");
}

const each = (table: Record<string, string>) =>
  test.each(
    Object.entries(table).flatMap(([time, all]) => all.split("|").map((typed) => [typed, time])),
  );

each({
  "03-02 00:00":
    "晚上12点|昨晚12点|半夜12点|午夜|昨天晚上十二点|夜里12点|凌晨12点|零点|0点|24点|昨晚24点|昨晚0点|昨天24:00|midnight|12am|last night at 12|midnight last night|12 midnight|12 at night",
  "03-02 00:30": "昨晚12点半|半夜十二点半|12:30 a.m.|half past midnight",
  "03-02 01:00":
    "昨晚1点|昨夜一点|昨晚凌晨1点|半夜1点|晚上1点|今天凌晨1点|今天半夜1点|深夜1点|last night at 1|1am last night|one in the morning|sunday night at 1",
  "03-02 01:00 or 03-01 01:00": "昨天半夜1点",
  "03-02 00:00 or 03-01 00:00": "昨天半夜12点|midnight yesterday",
  "03-01 01:00": "昨天凌晨1点|前天晚上1点|前晚1点|1am yesterday|the night before last at 1",
  "03-01 21:05 or 03-01 09:05": "9点5分|九点零五分|9点05|9点过5分|9时5分|9:05|five past nine",
  "03-01 21:00 or 03-01 09:00": "9|9点左右|九点左右|大概9点钟|nine o'clock|about 9|9ish|昨天9点",
  "03-02 07:45 or 03-01 19:45": "7:45|七点三刻|差一刻8点|quarter to eight|seven forty-five",
  "03-02 00:00 or 03-01 12:00": "12点",
  "03-01 22:30 or 03-01 10:30": "十点半",
  "03-02 07:00": "今天7点|今早7点|this morning at 7|07:00",
  "03-01 09:00": "早上9点|9am|09:00|昨天上午九点整",
  "03-01 21:30":
    "晚上9点半|晚上９點半|晚9点30分|晚上21:30|21.30|2130|9:30 PM|half past nine last night|nine thirty pm|yesterday evening at 9:30",
  "03-01 20:55": "晚上差5分9点|晚上9点差五分|5 to 9pm",
  "03-01 23:50": "晚上差10分12点|ten to midnight",
  "03-01 23:00": "昨夜11点|半夜11点|last night at 11|11 last night",
  "03-01 12:00": "中午12点|下午12点|正午|12pm|yesterday noon|12 noon",
  "03-01 13:00": "中午1点|1 in the afternoon",
  "03-01 15:15": "下午3点一刻|a quarter past 3 pm",
  "03-01 18:00": "傍晚6点|晚上六点",
  "02-28 21:15": "前天二十一点十五分|2天前21:15|the day before yesterday at 21:15",
  "02-28 22:00": "周六晚上十点|星期六 22:00|上周六晚上10点|saturday 10pm|last Sat at 10 p.m.",
  "02-27 21:00":
    "大前天晚上9点|2月27日晚上9点|二月二十七号21点|27号晚上9点|feb 27 9pm|27 February 21:00|9pm on 27th of Feb|2026-02-27 21:00",
  "03-02 07:30": "半小时前|30分钟前|half an hour ago|30 min ago",
  "03-02 06:00": "两个小时前|2 hours ago",
  "03-02 06:30": "一个半小时前",
  "03-02 08:00": "刚才|just now",
  "": "25|9:75|9:5|9.5|soon|上午15点|13am|凌晨9点|下午9点|中午5点|昨天今天9点|2月30日9点|3/1 9pm|9点到10点|9pm UTC|pm",
})("%s, asked on Monday 2 March at 8, is %j", (typed, time) => {
  expect(meant(typed)).toBe(time);
});

each({
  "02-11 00:00": "晚上12点|24点",
  "02-11 01:00": "晚上1点",
  "02-11 02:00 or 02-10 02:00": "半夜2点",
  "02-10 02:00": "凌晨2点|2am",
  "02-10 00:10": "0:10",
  "03-01 21:00": "昨晚9点",
})("%s on 10 February is %s", (typed, time) => {
  expect(meant(typed, "2026-02-10")).toBe(time);
});

each({
  "03-01 23:00": "今晚11点|昨晚11点|tonight at 11",
  "03-02 00:00": "今晚12点|昨晚12点",
  "03-01 03:00": "昨晚3点",
})("%s, asked at one in the morning, is %s", (typed, time) => {
  expect(meant(typed, "", dayjs("2026-03-02 01:00"))).toBe(time);
});

each({
  "02-10 00:00 02-11 00:00": "",
  "03-01 00:00 03-02 00:00": "昨天|yesterday",
  "03-01 17:00 03-02 06:00": "昨晚|last night",
  "03-01 20:30 03-01 22:00": "昨晚9点多",
})("%j covers %s", (typed, covered) => {
  const stretch = stretchOf("2026-02-10", typed, MONDAY_AT_8);
  expect(`${stretch?.since.format(FORM)} ${stretch?.until.format(FORM)}`).toBe(covered);
});

test("the reading that is offered means only itself, whatever day is chosen", () => {
  for (const typed of ["9", "昨天半夜1点", "12点", "前天3点"]) {
    const offered = stretchOf("2026-02-10", typed, MONDAY_AT_8)?.otherwise as string;
    expect(meant(offered, "2026-02-10")).toBe(offered.slice(5));
  }
});

each({
  "12-31 03:00": "2026-12-31 3:00|2026年12月31日凌晨三点|2026-12-31T03:00|Dec 31 3am",
  "01-02 21:30": "2026/1/2 21:30",
  "03-03 00:00": "今晚12点|2026年3月2日晚上12点|tonight at midnight|2026-03-02 24:00",
  "03-03 01:00": "今晚1点|明天凌晨1点|tomorrow 1am|周二凌晨1点",
  "03-02 10:00": "两小时后|in 2 hours",
  "03-03 03:00 or 03-03 15:00": "明天3点|tomorrow at 3",
  "03-03 00:00 or 03-04 00:00": "明天半夜12点|tomorrow 12am",
  "": "2026-12-31|2026-02-30 03:00|2026-13-01 03:00|03:00|明晚",
})("maintenance at %s begins at %j", (typed, time) => {
  const all = momentsIn(typed, MONDAY_AT_8).map((one) => one.format(FORM));
  expect(all.join(" or ")).toBe(time);
});

test("after midnight, tonight is the night that is under way", () => {
  const now = dayjs("2026-03-02 01:00");
  expect(stretchOf("", "今晚", now)?.since.format(FORM)).toBe("03-01 17:00");
  const asked = momentsIn("今晚2点", now).map((one) => one.format(FORM));
  expect(asked).toEqual(["03-02 02:00", "03-03 02:00"]);
});

test("now is understood, and 11:30 may be the evening's", () => {
  expect(["现在", "now", "马上", "明天"].map(meansNow)).toEqual([true, true, true, false]);
  expect([meant("现在"), meant("昨天11:30")]).toEqual([
    "03-02 08:00",
    "03-01 11:30 or 03-01 23:30",
  ]);
});

test("a full time stamp has one meaning", () => {
  expect(meant("2026-03-01 11:30")).toBe("03-01 11:30");
});

test("two or three is not twenty-three", () => {
  expect(["两三点", "凌晨一两点", "两三个小时前", "十一二点"].map((one) => meant(one))).toEqual([
    "",
    "",
    "",
    "",
  ]);
  expect(meant("二零二六年三月一日晚上九点")).toBe("03-01 21:00");
});
