/** How much of the table's reveal the player has been shown, and the rounds before it. */

import { batch, computed, effect, signal } from "@preact/signals";
import { type Balance, Phase, type RoundRecord, type TableState } from "../../gen/jiule/v1/game_pb";
import { RoundListSchema } from "../../gen/jiule/v1/play_pb";
import { own } from "./link";
import { readPublic } from "./session";
import { play } from "./sound";

/** A reveal turns a card at stage 0, deals at 1 to 4, shows hands at 5 to 8, and then pays. */
export const LAST_STAGE = 9;
const STAGE_MS = 560;

export const stage = signal(LAST_STAGE);
/** Finished rounds, newest first. */
export const road = signal<RoundRecord[]>([]);
/** The model's balance, but held back while it would give a reveal away. */
export const shownBalance = signal<Balance | undefined>(undefined);
export const shownBankerNet = signal(0n);

export const revealed = computed(() => Boolean(own.table.value?.deal) && stage.value >= LAST_STAGE);
/** The player's result of the round on the table, once its cards have been shown. */
export const result = computed(() => (revealed.value ? own.part.value.result : undefined));

function isConcealed(): boolean {
  const state = own.table.value;
  if (!state || state.retired || state.paused || revealed.value) return false;
  return Boolean(state.deal) || (own.status.value === "online" && Boolean(own.part.value.result));
}

effect(() => {
  const net = result.value?.net;
  if (net && !result.value?.missed) play(net > 0 ? "win" : "lose");
});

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

async function loadRoad(id: string): Promise<void> {
  const listed = await readPublic(RoundListSchema, `/v1/tables/${id}/rounds?limit=40`);
  if (id === own.tableId.value) addToRoad(listed.rounds);
}

function addToRoad(records: RoundRecord[]): void {
  const byRound = new Map([...road.value, ...records].map((record) => [record.round, record]));
  road.value = [...byRound.values()].sort((a, b) => Number(b.round - a.round)).slice(0, 40);
}

function recordOf(state: TableState): RoundRecord {
  return { ...state, $typeName: "jiule.v1.RoundRecord", bankerNet: 0n };
}

/** Cards that an outage has held up are still given half of the reveal. */
const leastMs = (state: TableState) => (state.earlyDeal ? (state.room?.revealMs ?? 0) / 2 : 0);

function noteState(state: TableState, before?: TableState): void {
  const sameRound = before?.round === state.round;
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
    const leftMs = Math.max(Number(state.phaseEndsAtMs) - own.client.now(), leastMs(state));
    if (sameRound) {
      stopReveal = animate(Math.max(1, Math.min(STAGE_MS, leftMs / 2 / LAST_STAGE)), (next) => {
        stage.value = next;
      });
    }
  }
  if (state.phase === Phase.BETTING && before?.phase === Phase.WAITING) play("open");
}

let shown: TableState | undefined;

own.listeners.push((event) => {
  const state = own.table.value;
  if (event.case !== "table" || !state || state === shown) return;
  noteState(state, shown);
  shown = state;
});

own.tableId.subscribe(() => {
  stopReveal();
  shown = undefined;
  road.value = [];
});

effect(() => {
  if (isConcealed() && shownBalance.peek()) return;
  batch(() => {
    shownBalance.value = own.balance.value;
    shownBankerNet.value = own.table.value?.bankerNet ?? 0n;
  });
});
