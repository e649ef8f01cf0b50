/** The one connection, and what it says of the player. */

import { effect, signal } from "@preact/signals";
import { Client, type ServerEvent, type Status } from "../../client/client";
import { Problem } from "../../client/http";
import {
  type Balance,
  Phase,
  type Player,
  type Refusal,
  type TableState,
} from "../../gen/jiule/v1/game_pb";
import type { Reply } from "../../gen/jiule/v1/play_pb";
import { base, config, loadConfig } from "./config";
import { begin, embedded, session, token } from "./session";

export const status = signal<Status>("connecting");
export const me = signal<Player | undefined>(undefined);
/** The newest known. At a table, show `shownBalance` instead. */
export const balance = signal<Balance | undefined>(undefined);
export const client = signal<Client | undefined>(undefined);
export const needsSignIn = signal(false);
/** Why a table would not have the player back after a lost connection. */
export const shutOut = signal<{ tableId: string; refusal: Refusal } | undefined>(undefined);

export const serverNow = () => client.peek()?.now() ?? Date.now();

let crowd = 0;
const listeners: ((event: ServerEvent) => void)[] = [];

export function listen(listener: (event: ServerEvent) => void): void {
  listeners.push(listener);
}

export function noteBalance(newer?: Balance): void {
  if (newer && newer.version >= (balance.peek()?.version ?? 0n)) balance.value = newer;
}

/** To the page, the reveal begins when the cards come, though payment may still be under way. */
function withEarlyCards(state: TableState): TableState {
  if (!state.earlyDeal) return state;
  const phaseEndsAtMs = state.closesAtMs + BigInt(state.room?.revealMs ?? 0);
  return { ...state, deal: state.earlyDeal, phase: Phase.REVEAL, phaseEndsAtMs };
}

function onEvent(event: ServerEvent): void {
  if (event.case === "table") {
    event.value = withEarlyCards(event.value);
    crowd = event.value.playerCount;
  }
  // The table hears first, so that it can hold a result back before the balance changes.
  for (const listener of listeners) listener(event);
  if (event.case === "welcome") me.value = event.value.player;
  else if (event.case === "balance") noteBalance(event.value);
  else if (event.case === "reply" || event.case === "settled") noteBalance(event.value.balance);
}

function onStatus(next: Status): void {
  if (next === "online" && status.peek() === "offline") {
    // Not at once, since a whole gateway's players may be coming back together.
    setTimeout(() => loadConfig().catch(() => {}), Math.random() * Math.min(30_000, 3 * crowd));
  }
  status.value = next;
}

function onShutOut(tableId: string, { refusal }: Reply): void {
  shutOut.value = { tableId, refusal };
}

async function untilItWorks(work: () => Promise<void>): Promise<void> {
  for (let tries = 0; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Problem && !error.passing) return;
      status.value = "offline";
      await new Promise((wake) => setTimeout(wake, Math.random() * Math.min(8, 2 ** tries) * 1000));
    }
  }
}

export async function start(): Promise<void> {
  await untilItWorks(loadConfig);
  if (!embedded()) {
    if (session.value === undefined && config.value?.guests) {
      await untilItWorks(() => begin("/v1/guests", {}));
    }
    // Whichever tab signs in or out, every tab starts again as that player.
    const playerId = session.value?.playerId;
    effect(() => {
      if (session.value?.playerId !== playerId) location.reload();
    });
    needsSignIn.value = !playerId;
    if (!playerId) return;
  }
  client.value = new Client({ url: base, token, onEvent, onStatus, onShutOut });
  addEventListener("online", () => client.value?.check());
  document.addEventListener("visibilitychange", () => document.hidden || client.value?.check());
}
