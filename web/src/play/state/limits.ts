/** The limits that the player has set on their own play, and the reminder of how long they have. */

import { fromJson, type JsonValue } from "@bufbuild/protobuf";
import { computed, effect, signal } from "@preact/signals";
import { type OwnLimits, OwnLimitsSchema, Refusal } from "../../gen/jiule/v1/game_pb";
import { moment, t } from "../../shared/language";
import { stored } from "../../shared/stored";
import { own } from "./link";
import { asPlayer } from "./session";

const MINUTE_MS = 60_000;
const SITTING_ENDS_AFTER_MS = 30 * MINUTE_MS;

export const limits = signal<OwnLimits | undefined>(undefined);
/** The minutes that the player has played, while they have yet to dismiss a reminder of it. */
export const reminder = signal(0);

/** One stretch of play in this browser, whatever its tabs and tables. */
const sitting = stored("sitting", { playerId: "", fromMs: 0, toMs: 0, toldMinutes: 0 });

export type Wish = Partial<Record<"lossLimit" | "breakMinutes" | "reminderMinutes", unknown>>;

export async function loadLimits(wish?: Wish): Promise<void> {
  const body = await asPlayer<JsonValue>("/v1/me/limits", wish && { method: "PUT", body: wish });
  limits.value = fromJson(OwnLimitsSchema, body, { ignoreUnknownFields: true });
}

/** How many more coins the player's own limits let them risk, as last heard. */
export const leeway = computed(() => {
  const { lossLimit, netToday = 0n } = limits.value ?? {};
  if (breakText()) return 0n;
  if (!lossLimit) return undefined;
  const left = lossLimit + netToday - (own.balance.value?.held ?? 0n);
  return left > 0n ? left : 0n;
});

/** Empty unless the player is on a break. */
export function breakText(): string {
  const untilMs = limits.value?.breakUntilMs;
  if (!untilMs || untilMs <= own.now.value) return "";
  return t(`休息中，到 ${moment(untilMs)} 为止`, `You are on a break until ${moment(untilMs)}`);
}

// They may have been set on another device.
own.listeners.push((event) => {
  const refusal = event.case === "reply" && event.value.refusal;
  if (refusal === Refusal.ON_BREAK && !breakText()) loadLimits().catch(() => {});
});

export function dismissReminder(): void {
  sitting.value = { ...sitting.value, toldMinutes: reminder.value };
  reminder.value = 0;
}

async function notePlay(): Promise<void> {
  const [now, last, playerId] = [Date.now(), sitting.peek(), own.player.peek()?.playerId ?? ""];
  const goesOn = last.playerId === playerId && now - last.toMs < SITTING_ENDS_AFTER_MS;
  const { fromMs, toldMinutes } = goesOn ? last : { fromMs: now, toldMinutes: 0 };
  sitting.value = { playerId, fromMs, toMs: now, toldMinutes };
  const minutes = Math.floor((now - fromMs) / MINUTE_MS);
  // Not at the first bet, which a whole table places at once.
  if (minutes && !limits.peek()) await loadLimits().catch(() => {});
  const every = limits.peek()?.reminderMinutes;
  reminder.value = every && minutes - toldMinutes >= every ? minutes : 0;
}

effect(() => {
  if (own.staked.value || own.bank.role.value === "banker") {
    // A banker's part changes with each round.
    void own.part.value;
    setTimeout(notePlay);
  }
});
