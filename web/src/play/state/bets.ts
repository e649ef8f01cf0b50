/** The player's bets in the round on the table. */

import { computed, effect, signal } from "@preact/signals";
import { newBetId } from "../../client/client";
import { type Area, Phase, Refusal } from "../../gen/jiule/v1/game_pb";
import { t } from "../../shared/language";
import { stored } from "../../shared/stored";
import { refusalText } from "../../shared/words";
import { config } from "./config";
import { balance, client, listen, status } from "./link";
import { say } from "./screen";
import { play } from "./sound";
import { banking, closed, shownBalance, table, tableId } from "./table";

export interface OwnBet {
  betId: Uint8Array;
  tableId: string;
  round: bigint;
  area: Area;
  amount: bigint;
  /** A draft waits for the player to confirm it. */
  state: "draft" | "pending" | "accepted";
}

/** Of this round, and of the last one that had any. */
const known = signal<OwnBet[]>([]);
const ranFrom = signal("");
const picked = stored("chip", 0);
// Each tab's bet changes this, which tells the other tabs to ask for theirs again.
const lastBet = stored("last-bet", "");

export const confirming = stored("confirm", false);

const keyOf = (bet: { betId: Uint8Array }) => bet.betId.join();
const sum = (some: OwnBet[]) => some.reduce((total, bet) => total + bet.amount, 0n);

export function betsIn(id: string, round?: bigint): OwnBet[] {
  return known.value.filter((bet) => bet.tableId === id && bet.round === round);
}

export const bets = computed(() => betsIn(tableId.value, table.value?.round));
export const drafts = computed(() => bets.value.filter((bet) => bet.state === "draft"));
export const staked = computed(() => sum(bets.value.filter((bet) => bet.state !== "draft")));
export const ranAway = computed(() => ranFrom.value === `${tableId.value}/${table.value?.round}`);
export const cover = computed(() =>
  table.value ? table.value.totals.reduce((left, total) => left - total, table.value.frozen) : 0n,
);

/** Staked coins still count as the player's own. */
export const tooPoor = computed(() => {
  const own = shownBalance.value;
  return Boolean(own && own.available + own.held < (table.value?.room?.bettorMinimum ?? 0n));
});

export const previous = computed(() => {
  const earlier = known.value.filter(
    (bet) =>
      bet.tableId === tableId.value && bet.state === "accepted" && bet.round !== table.value?.round,
  );
  return earlier.filter((bet) => bet.round === earlier[earlier.length - 1].round);
});

export const chips = computed(() => {
  const room = table.value?.room;
  const least = Number(room?.minimumBet ?? 1);
  const offered = room?.chips.length ? room.chips.map(Number) : (config.value?.chips ?? []);
  const limits = [room?.playerLimit, room?.areaLimit, room?.tableLimit];
  const usable = offered.filter(
    (value) => value >= least && limits.every((limit) => !limit || value <= limit),
  );
  return usable.length ? usable : [least];
});
export const chip = computed(() =>
  chips.value.includes(picked.value) ? picked.value : chips.value[0],
);

export function pick(value: number): void {
  picked.value = value;
}

export function stakeOn(area: Area): bigint {
  return sum(bets.value.filter((bet) => bet.area === area));
}

/** Why that much cannot be bet now, as far as the page can tell. The server has the last word. */
export function obstacle(amount: bigint): string | undefined {
  const state = table.value;
  const unpaid = sum(bets.value.filter((bet) => bet.state !== "accepted"));
  if (status.value !== "online") return t("正在重新连接", "Reconnecting");
  if (banking.value) return refusalText(Refusal.BANKER_CANNOT_BET);
  if (tooPoor.value) return refusalText(Refusal.BELOW_BETTOR_MINIMUM, state?.room);
  if (state?.phase !== Phase.BETTING) return t("请等待下注时间", "Wait for betting to open");
  if (closed.value || state.seal) return refusalText(Refusal.BETTING_CLOSED);
  if (!state.banker) return refusalText(Refusal.NO_BANKER);
  if (ranAway.value) return refusalText(Refusal.RAN_AWAY);
  if (amount + unpaid > (balance.value?.available ?? 0n)) {
    return refusalText(Refusal.NOT_ENOUGH_COINS);
  }
  if (amount + sum(bets.value) > (state.room?.playerLimit ?? 0n)) {
    return refusalText(Refusal.OVER_PLAYER_LIMIT);
  }
  return amount > cover.value ? refusalText(Refusal.OVER_BANKER_COVER) : undefined;
}

function put(bet: OwnBet, state?: OwnBet["state"]): void {
  const others = known.peek().filter((other) => keyOf(other) !== keyOf(bet));
  known.value = state ? [...others, { ...bet, state }] : others;
}

function refuse(text: string): void {
  say(text);
  play("refused");
}

let ownChange = "";

async function send(bet: OwnBet): Promise<void> {
  put(bet, "pending");
  const reply = await client.value?.bet(bet.tableId, bet.round, bet.area, bet.amount, bet.betId);
  put(bet, reply?.refusal ? undefined : "accepted");
  if (reply?.refusal) return refuse(refusalText(reply.refusal, table.value?.room));
  ownChange = keyOf(bet);
  lastBet.value = ownChange;
}

export function place(area: Area, amount = BigInt(chip.value)): void {
  const blocked = obstacle(amount);
  if (blocked) refuse(blocked);
  if (blocked || !table.value) return;
  const { tableId, round } = table.value;
  const bet: OwnBet = { betId: newBetId(), tableId, round, area, amount, state: "draft" };
  play("chip");
  if (confirming.value) put(bet, "draft");
  else void send(bet);
}

export const repeatCost = computed(() => sum(previous.value));

export function repeat(): void {
  const last = previous.value;
  for (const area of new Set(last.map((bet) => bet.area))) {
    place(area, sum(last.filter((bet) => bet.area === area)));
  }
}

export function confirm(): void {
  for (const bet of drafts.value) void send(bet);
}

export function discard(): void {
  known.value = known.peek().filter((bet) => bet.state !== "draft");
}

effect(() => {
  if (closed.value || table.value?.phase !== Phase.BETTING) discard();
});

effect(() => {
  if (lastBet.value !== ownChange && table.peek()) void client.peek()?.join(tableId.peek());
});

listen((event) => {
  if (event.case === "ownBets") {
    const { tableId, round, bets, ranAway } = event.value;
    for (const bet of bets) put({ ...bet, state: "accepted" }, "accepted");
    if (ranAway) ranFrom.value = `${tableId}/${round}`;
  } else if (event.case === "table" && event.value.phase === Phase.WAITING) {
    const kept = new Set(previous.value);
    known.value = known.value.filter((bet) => kept.has(bet) || bet.state === "pending");
  }
});
