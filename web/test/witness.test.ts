/** When the page's witness raises the alarm, and when it must not. */

import { execFileSync } from "node:child_process";
import { create } from "@bufbuild/protobuf";
import { hexToBytes } from "@noble/hashes/utils.js";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Problem } from "../src/client/http";
import { verdictOf } from "../src/fairness/finding";
import { dealOf } from "../src/fairness/fromState";
import { shareChecked } from "../src/fairness/ownPart";
import { AREAS } from "../src/fairness/rules";
import type { Proof } from "../src/fairness/verify";
import { type Sources, Witness } from "../src/fairness/witness";
import { BetSchema, Phase, type TableState, TableStateSchema } from "../src/gen/jiule/v1/game_pb";

const proofs: Proof[] = JSON.parse(
  execFileSync(".venv/bin/python", ["-m", "tests.harness.cases"], { cwd: "..", encoding: "utf8" }),
).sound.slice(1);

const ROUND_MS = 35_000;

/** With no opening, so that the proof must be fetched. */
function stateOf(round: number, phase: Phase, changes: Partial<TableState> = {}): TableState {
  const proof = proofs[round - 1];
  const state = create(TableStateSchema, {
    tableId: proof.tableId,
    round: BigInt(round),
    phase,
    closesAtMs: BigInt(proof.closesAtMs),
    room: { acePoints: 1, waitingMs: 5000, bettingMs: 15_000, revealMs: 15_000 },
    commitment: hexToBytes(proof.commitment),
    commitmentParts: { dealerKey: hexToBytes(proof.dealerKey) },
    playerCount: 20_000,
    ...(phase === Phase.REVEAL && {
      seal: { seal: hexToBytes(proof.seal) },
      totals: AREAS.map((area) => BigInt(proof.totals[area])),
      deal: dealOf(proof.turned, proof.hands, 1),
    }),
  });
  return { ...state, ...changes };
}

const honest = async (_: string, round: number) => JSON.stringify(proofs[round - 1]);
const refusing = () => Promise.reject(new Problem(404, "no"));
const hanging = () => new Promise<never>(() => {});

function watch(proofText: Sources["proofText"], sealedBets: Sources["sealedBets"] = refusing) {
  const witness = new Witness({
    now: () => 0,
    chains: () => [],
    proofText,
    sealedBets,
    onFailure() {},
  });
  return {
    witness,
    verdict: (round: number) => verdictOf(witness.finding("hall-1", round)),
    async see(state: TableState, forMs = 15_000) {
      witness.noteState(state);
      await vi.advanceTimersByTimeAsync(forMs);
    },
  };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test.each([refusing, hanging])(
  "a proof is due by the end of the next round, and no sooner",
  async (answer) => {
    const { see, verdict } = watch(answer);
    await see(stateOf(1, Phase.REVEAL));
    await see(stateOf(2, Phase.BETTING), ROUND_MS);
    expect(verdict(1)).toBe("unchecked");
    await see(stateOf(3, Phase.WAITING), 1000);
    expect(verdict(1)).toBe("failed");
  },
);

test("pausing the table does not put a proof off for ever", async () => {
  const { see, verdict } = watch(refusing);
  await see(stateOf(1, Phase.REVEAL), 0);
  await see(stateOf(1, Phase.WAITING, { paused: true, commitment: new Uint8Array() }), 21_000);
  expect(verdict(1)).toBe("failed");
});

test.each(["a jump", "a burst", "a reconnection"])(
  "after %s, a slow server has its time",
  async (gap) => {
    let isUp = gap === "a burst";
    const { see, verdict, witness } = watch(async (...key) => {
      await new Promise((wake) => setTimeout(wake, 4000));
      return isUp ? honest(...key) : refusing();
    });
    await see(
      gap === "a burst" ? stateOf(1, Phase.BETTING) : stateOf(1, Phase.REVEAL),
      10 * ROUND_MS,
    );
    if (gap === "a reconnection") witness.noteGap();
    if (gap !== "a jump") await see(stateOf(2, Phase.BETTING), 0);
    isUp = true;
    await see(stateOf(3, Phase.BETTING), ROUND_MS);
    expect(verdict(1)).toBe("checked");
  },
);

test("skipping every other round does not put a proof off for ever", async () => {
  const { see, verdict } = watch(refusing);
  for (const round of [1, 3, 5]) await see(stateOf(round, Phase.REVEAL), ROUND_MS);
  expect(verdict(1)).toBe("failed");
});

const { deal } = stateOf(1, Phase.REVEAL);
const renumbered = deal && {
  ...deal,
  hands: deal.hands.map((one) => ({ ...one, seat: one.seat - 1 })),
};
const commitment = new Uint8Array();

test.each([
  [
    "betting with no commitment",
    [stateOf(1, Phase.BETTING, { commitment }), stateOf(1, Phase.REVEAL)],
  ],
  [
    "other cards, in a later state with none",
    [stateOf(1, Phase.REVEAL), stateOf(1, Phase.WAITING, { commitment, deal: renumbered })],
  ],
  ["hands under other seats' numbers", [stateOf(1, Phase.REVEAL, { deal: renumbered })]],
])("%s fails, though the proof is sound", async (_, states) => {
  const { see, verdict } = watch(honest);
  for (const state of states) await see(state);
  expect(verdict(1)).toBe("failed");
});

test("a table that waits for its dealer has no commitment yet, and that is no fault", async () => {
  const { see, verdict } = watch(honest);
  await see(stateOf(1, Phase.WAITING, { commitment }));
  await see(stateOf(1, Phase.REVEAL));
  expect(verdict(1)).toBe("checked");
});

test("bets that the sealed totals cannot hold fail with no request", async () => {
  const { see, verdict, witness } = watch(honest, hanging);
  witness.noteOwn("hall-1", 1n, [create(BetSchema, { area: 1, amount: 101n })]);
  await see(stateOf(1, Phase.REVEAL));
  expect(verdict(1)).toBe("failed");
});

test("bettors ask for their paths at the rates that the docs give", () => {
  expect([1, 512, 1000, 5000, 10 ** 9].map(shareChecked)).toEqual([1, 1, 0.025, 0.005, 0.005]);
});
