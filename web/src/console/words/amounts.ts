/** Amounts as staff type or paste them: 1,000, １０００, 10万, 10w, 1亿5000万 or 两万五. */

import { amountIn } from "../../shared/amounts";

export const MOST_COINS = BigInt(Number.MAX_SAFE_INTEGER);

const UNITS = Object.entries({ 亿: 8, 万: 4, 千: 3, 百: 2, 十: 1 });
const SAME: Record<string, string> = { 萬: "万", w: "万", 億: "亿", 两: "二", 〇: "零", "。": "." };
const DIGITS = "零一二三四五六七八九";

export function amountOf(text = ""): bigint | undefined {
  const letters = [...text.normalize("NFKC").trim().toLowerCase()];
  const plain = letters.map((one) => SAME[one] ?? one).join("");
  return amountIn(plain) ?? spoken(plain.replace(/ (?=\D)|(?<=\D) /g, ""), 0);
}

/** Its value with that many zeros added, if that is whole. */
function spoken(text: string, zeros: number): bigint | undefined {
  for (const [unit, size] of UNITS) {
    const at = text.indexOf(unit);
    if (at < 0) continue;
    const [head, tail] = [text.slice(0, at) || (unit === "十" ? "1" : ""), text.slice(at + 1)];
    const whole = spoken(head, zeros + size);
    // 两万五 is 25,000, and 两万零五 is 20,005.
    const isTenths = /^[1-9一二三四五六七八九]$/.test(tail);
    const rest = tail ? spoken(tail.replace(/^零/, ""), zeros + (isTenths ? size - 1 : 0)) : 0n;
    const fits = rest !== undefined && rest < 10n ** BigInt(zeros + size);
    return whole !== undefined && fits ? whole + rest : undefined;
  }
  const digits = text.length === 1 && DIGITS.includes(text) ? `${DIGITS.indexOf(text)}` : text;
  const [, whole, fraction = ""] = /^([\d,]+)(?:\.(\d+))?$/.exec(digits) ?? [];
  if (!whole || amountIn(whole) === undefined || fraction.length > zeros) return undefined;
  return BigInt(whole.replace(/,/g, "") + fraction.padEnd(zeros, "0"));
}

/** The number in 12, #12 or 第１２局. */
export const roundIn = (text = "") =>
  /^[#第]?([1-9]\d{0,14})局?$/.exec(text.normalize("NFKC").replace(/[\s,]/g, ""))?.[1];
