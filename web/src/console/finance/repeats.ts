/** Finds the earlier transfers that a new one may be a mistaken repeat of. */

import { ListApprovalsResponseSchema } from "../../gen/jiule/v1/books_pb";
import { ListTransfersResponseSchema } from "../../gen/jiule/v1/lookups_pb";
import { t } from "../../shared/language";
import { read, serverNowMs } from "../data/api";
import { dateAndTime } from "../words/time";
import { attempts, fateOf, fateText, forget, moveName, type Target } from "./attempts";

const RECENT_MS = 600_000;

export interface Wish {
  operator: string;
  target: Target;
  /** Negative for a debit. Absent to take all. */
  amount?: bigint;
}

export function sentText(
  who: string,
  atMs: bigint | number,
  amount: bigint | string | undefined,
  fate: string,
) {
  const [at, what] = [dateAndTime(atMs), moveName(amount)];
  return t(`${who} 在 ${at} 提交过${what}：${fate}`, `${who} sent ${what} at ${at}. ${fate}`);
}

/**
 * `doubts` has the words for each, by key. `givenUpKey` is that of the same transfer, if it was
 * given up and could still arrive. Under that key, the two can be paid only once.
 */
export async function repeatsOf({ operator, target, amount }: Wish, playerId: string) {
  const doubts = new Map<string, string>();
  let givenUpKey: string | undefined;
  const made = t("已经成功", "It went through");
  if (playerId) {
    const [{ lines }, { approvals }] = await Promise.all([
      read(ListTransfersResponseSchema, "transfers", { playerId }),
      read(ListApprovalsResponseSchema, "approvals"),
    ]);
    for (const { entry, operator: who = "", operatorKey = "" } of lines) {
      if (entry && entry.amount === amount && entry.createdAtMs > serverNowMs() - RECENT_MS) {
        doubts.set(operatorKey, sentText(who, entry.createdAtMs, amount, made));
      }
    }
    for (const one of approvals) {
      if (one.playerId === playerId && (one.takeAll ? undefined : one.amount) === amount) {
        doubts.set(one.key, sentText(one.operator, one.askedAtMs, amount, fateText("waiting")));
      }
    }
  }
  for (const open of attempts.value) {
    const { playerId: id, subject } = open.target;
    if (open.operator !== operator || (id ? id !== playerId : subject !== target.subject)) continue;
    const fate = await fateOf(open);
    if (fate === "rejected") forget(open);
    else if (fate !== "absent" || !open.givenUpAtMs) {
      doubts.set(open.key, sentText(operator, open.sentAtMs, open.amount, fateText(fate)));
    } else if (open.amount === amount?.toString()) givenUpKey = open.key;
  }
  return { doubts, givenUpKey };
}
