/** Keeps what this browser saw arrive, and holds each round's proof to it. */

import { equals } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { request } from "../../client/http";
import { dueAtMs, QUICKNET } from "../../fairness/chain";
import { hex, proofIn } from "../../fairness/fromState";
import { AREAS, judge, SEATS } from "../../fairness/rules";
import type { Proof, ProofFault } from "../../fairness/verify";
import { DealSchema, Phase, type Settled, type TableState } from "../../gen/jiule/v1/game_pb";
import { betsIn } from "./bets";
import { base, config } from "./config";
import { listen, serverNow } from "./link";

export type Fault = ProofFault | "changed" | "chain" | "shown" | "result" | "bets";

export interface Witnessed {
  tableId: string;
  round: bigint;
  commitment: string;
  dealerKey: string;
  /** The commitment came while bets could still be placed. */
  committedInTime: boolean;
  seal?: string;
  /** By the server's clock and by this device's, whichever is later. */
  sealedAtMs?: number;
  revealed?: TableState;
  result?: Settled;
  proof?: Proof;
  faults: Fault[];
}

const ROUNDS_KEPT = 50;
const kept = new Map<string, Witnessed>();

/** The newest round that has been checked. */
export const checked = signal<Witnessed | undefined>(undefined);
/** A round that failed, until the player dismisses it. */
export const alarm = signal<Witnessed | undefined>(undefined);

export const witnessed = (tableId: string, round: bigint) => kept.get(`${tableId}/${round}`);
export const chains = () => [QUICKNET, ...(config.value ? [config.value.beaconChain] : [])];

export function fetchProof(tableId: string, round: bigint): Promise<Proof> {
  return request(`${base}/v1/tables/${tableId}/rounds/${round}/proof`);
}

export function sealedBeforeBeacon(seen: Witnessed | undefined, { beacon }: Proof): boolean {
  const chain = chains().find((one) => one.hash === beacon?.chain);
  return Boolean(chain && beacon && (seen?.sealedAtMs ?? Infinity) < dueAtMs(chain, beacon.round));
}

export function fail(seen: Witnessed, ...faults: Fault[]): void {
  if (!faults.length) return;
  seen.faults = [...new Set([...seen.faults, ...faults])];
  alarm.value = { ...seen };
}

function noteState(state: TableState): void {
  const { tableId, round } = state;
  if (!state.commitment.length) return;
  const seen = witnessed(tableId, round) ?? {
    tableId,
    round,
    commitment: hex(state.commitment),
    dealerKey: hex(state.commitmentParts?.dealerKey),
    committedInTime: state.phase !== Phase.REVEAL && !state.seal,
    faults: [],
  };
  kept.set(`${tableId}/${round}`, seen);
  if (kept.size > ROUNDS_KEPT) kept.delete([...kept.keys()][0]);
  if (state.seal && !seen.seal) {
    seen.seal = hex(state.seal.seal);
    seen.sealedAtMs = Math.max(serverNow(), Date.now());
  }
  if (seen.commitment !== hex(state.commitment)) fail(seen, "changed");
  if (state.seal && seen.seal !== hex(state.seal.seal)) fail(seen, "changed");
  if (state.deal && !seen.revealed) {
    seen.revealed = state;
    void checkWhenPossible(seen);
  }
  // The cards come twice: before the round is paid, and after.
  if (state.deal && seen.revealed?.deal && !equals(DealSchema, state.deal, seen.revealed.deal)) {
    fail(seen, "shown");
  }
}

async function checkWhenPossible(seen: Witnessed): Promise<void> {
  for (let tries = 0; tries < 6 && !seen.proof; tries++) {
    // If the proof must be fetched, spread out, since everyone at the table asks at once.
    const crowd = seen.revealed?.opening ? 0 : (seen.revealed?.playerCount ?? 0);
    const spreadMs = Math.min(5000, crowd) + tries * 3000;
    await new Promise((wake) => setTimeout(wake, Math.random() * spreadMs));
    await check(seen).catch(() => {});
  }
}

async function check(seen: Witnessed): Promise<void> {
  const [{ faultsOf }, proof] = await Promise.all([
    import("../../fairness/verify"),
    proofIn(seen.revealed as TableState) ?? fetchProof(seen.tableId, seen.round),
  ]);
  const faults = await faultsOf(proof, chains());
  // First, so that the alarm stands even if cards that cannot be judged make the rest throw.
  fail(seen, ...faults);
  if (!faults.includes("format")) fail(seen, ...differences(seen, proof));
  seen.proof = proof;
  checkResult(seen);
  checked.value = { ...seen };
}

function differences(seen: Witnessed, proof: Proof): Fault[] {
  const state = seen.revealed as TableState;
  const before = witnessed(seen.tableId, seen.round - 1n)?.seal ?? proof.previous;
  const claimed = [
    [proof.commitment, proof.seal, proof.dealerKey],
    [proof.tableId, proof.round, proof.closesAtMs, proof.acePoints, Boolean(proof.beacon)],
  ];
  const arrived = [
    [seen.commitment, seen.seal, seen.dealerKey],
    [state.tableId, state.round, state.closesAtMs, state.room?.acePoints, state.room?.beacon],
  ];
  const hands = [...(state.deal?.hands ?? [])].sort((a, b) => a.seat - b.seat);
  const shown = [state.deal?.turned, hands.map((h) => h.cards), state.deal?.results, state.totals];
  const proved = [
    proof.turned,
    SEATS.map((seat) => proof.hands[seat]),
    judge(proof.hands, proof.acePoints).map((pays) => 2 - pays),
    AREAS.map((area) => proof.totals[area]),
  ];
  const found: [Fault, boolean][] = [
    ["changed", claimed.join() !== arrived.join()],
    ["chain", before !== proof.previous],
    ["shown", shown.join() !== proved.join()],
  ];
  return found.filter(([, differs]) => differs).map(([fault]) => fault);
}

function checkResult(seen: Witnessed): void {
  const { proof, result } = seen;
  if (!proof || !result || seen.faults.includes("format")) return;
  const pays = judge(proof.hands, proof.acePoints);
  const won = (stakes: bigint[], by: number[]) =>
    stakes.reduce((net, stake, at) => net + stake * BigInt(by[at]), 0n);
  const totals = AREAS.map((area) => BigInt(proof.totals[area]));
  const due = result.banked
    ? -won(totals, pays)
    : won(result.stakes, result.ranAway ? pays.map(() => -1) : pays);
  // Another device may have added to the stakes, but none of ours may be missing.
  const left = [...result.stakes];
  for (const bet of betsIn(seen.tableId, seen.round)) {
    if (bet.state === "accepted") left[bet.area - 1] -= bet.amount;
  }
  if (due !== result.net || left.some((stake) => stake < 0n)) fail(seen, "result");
}

listen((event) => {
  if (event.case === "table") noteState(event.value);
  if (event.case !== "settled" || event.value.returned) return;
  const seen = witnessed(event.value.tableId, event.value.round);
  if (!seen) return;
  seen.result = event.value;
  checkResult(seen);
});
