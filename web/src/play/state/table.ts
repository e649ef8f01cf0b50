/** The table that the player is at, and how much of its reveal they have been shown. */

import { batch, computed, effect, signal } from "@preact/signals";
import {
  type Balance,
  Phase,
  type RoundRecord,
  type Settled,
  type TableState,
} from "../../gen/jiule/v1/game_pb";
import { RoundListSchema } from "../../gen/jiule/v1/play_pb";
import { signed, t } from "../../shared/language";
import { balance, listen, me, serverNow } from "./link";
import { say } from "./screen";
import { readPublic } from "./session";
import { play } from "./sound";

/** A reveal turns a card at stage 0, deals at 1 to 4, shows hands at 5 to 8, and then pays. */
export const LAST_STAGE = 9;
const STAGE_MS = 560;

export const tableId = signal("");
export const table = signal<TableState | undefined>(undefined);
export const stage = signal(LAST_STAGE);
/** The server's clock, to a tenth of a second. */
export const now = signal(serverNow());
/** Finished rounds, newest first. */
export const road = signal<RoundRecord[]>([]);
export const shownBalance = signal<Balance | undefined>(undefined);
export const shownBankerNet = signal(0n);
const settled = signal<Settled | undefined>(undefined);

export const revealed = computed(() => Boolean(table.value?.deal) && stage.value >= LAST_STAGE);
export const closed = computed(
  () => table.value?.phase === Phase.BETTING && now.value >= table.value.closesAtMs,
);
export const banking = computed(
  () => Boolean(me.value) && table.value?.banker?.playerId === me.value?.playerId,
);
/** The player's result of the round on the table, once its cards have been shown. */
export const result = computed(() =>
  revealed.value && settled.value?.round === table.value?.round ? settled.value : undefined,
);

const concealed = computed(() => {
  const state = table.value;
  if (!state || state.retired || state.paused || revealed.value) return false;
  return closed.value || Boolean(state.deal) || settled.value?.round === state.round;
});

effect(() => {
  if (concealed.value && shownBalance.peek()) return;
  shownBalance.value = balance.value;
  shownBankerNet.value = table.value?.bankerNet ?? 0n;
});

effect(() => {
  const net = result.value?.net;
  if (net && !result.value?.missed) play(net > 0 ? "win" : "lose");
});

setInterval(() => {
  now.value = serverNow();
}, 100);

/** Steps through a reveal by the clock, so that a tab that was hidden does not fall behind. */
export function animate(stageMs: number, showStage: (stage: number) => void): () => void {
  const startedAt = Date.now();
  let shown = 0;
  showStage(0);
  const timer = setInterval(() => {
    const due = Math.min(LAST_STAGE, Math.floor((Date.now() - startedAt) / stageMs));
    if (due === shown) return;
    shown = due;
    showStage(due);
    if (due === LAST_STAGE) clearInterval(timer);
    else play("card");
  }, 30);
  return () => clearInterval(timer);
}

let stopReveal = () => {};

export function enter(id: string): void {
  stopReveal();
  batch(() => {
    tableId.value = id;
    table.value = settled.value = undefined;
    road.value = [];
  });
}

async function loadRoad(id: string): Promise<void> {
  const listed = await readPublic(RoundListSchema, `/v1/tables/${id}/rounds?limit=40`);
  if (id === tableId.value) addToRoad(listed.rounds);
}

function addToRoad(records: RoundRecord[]): void {
  const byRound = new Map([...road.value, ...records].map((record) => [record.round, record]));
  road.value = [...byRound.values()].sort((a, b) => Number(b.round - a.round)).slice(0, 40);
}

export function recordOf(state: TableState): RoundRecord {
  return { ...state, $typeName: "jiule.v1.RoundRecord", bankerNet: 0n };
}

/** Cards that an outage has held up are still given half of the reveal. */
const leastMs = (state: TableState) => (state.earlyDeal ? (state.room?.revealMs ?? 0) / 2 : 0);

function noteState(state: TableState): void {
  const before = table.value;
  const sameRound = before?.round === state.round;
  table.value = state;
  if (!sameRound) {
    stopReveal();
    stage.value = LAST_STAGE;
    const missedSome = !before?.deal || before.earlyDeal || before.round + 1n !== state.round;
    if (missedSome) loadRoad(state.tableId).catch(() => {});
  }
  // The winners follow the cards, once everybody has been paid.
  if (state.deal) addToRoad([recordOf(state)]);
  if (state.deal && !(sameRound && before.deal)) {
    // Whoever arrives in mid-reveal sees the cards at once.
    const leftMs = Math.max(Number(state.phaseEndsAtMs) - serverNow(), leastMs(state));
    if (sameRound) {
      stopReveal = animate(Math.max(1, Math.min(STAGE_MS, leftMs / 2 / LAST_STAGE)), (next) => {
        stage.value = next;
      });
    }
  }
  if (state.phase === Phase.BETTING && before?.phase === Phase.WAITING) play("open");
}

function noteResult(next: Settled): void {
  const here = next.tableId === tableId.value;
  if (here) settled.value = next;
  const recent = serverNow() - Number(next.settledAtMs) < 600_000;
  if (next.returned)
    say(t("牌桌已关闭，下注已退回", "The table has closed. Your stakes came back"));
  else if (recent && (!here || next.round < (table.value?.round ?? 0n))) {
    const net = signed(next.net);
    say(t(`第 ${next.round} 局结果：${net}`, `Your result in round ${next.round}: ${net}`));
  }
}

listen((event) => {
  if (event.case === "table" && event.value.tableId === tableId.value) {
    batch(() => noteState(event.value));
  } else if (event.case === "settled") noteResult(event.value);
});
