/** Rounds with real proofs, which the server's own code deals. */

import { execFileSync } from "node:child_process";
import { create } from "@bufbuild/protobuf";
import { dealOf } from "../src/fairness/fromState";
import { AREAS } from "../src/fairness/rules";
import type { Proof } from "../src/fairness/verify";
import { RoundRecordSchema } from "../src/gen/jiule/v1/game_pb";

/** The last two are round 2, dealt again from another seed. */
export const made: { sound: Proof[]; byAStranger: Proof; byTheDealer: Proof } = JSON.parse(
  execFileSync(".venv/bin/python", ["-m", "tests.harness.cases"], { cwd: "..", encoding: "utf8" }),
);
export const proofs = made.sound.slice(1);

export const recordOf = (proof: Proof) =>
  create(RoundRecordSchema, {
    tableId: proof.tableId,
    round: BigInt(proof.round),
    closesAtMs: BigInt(proof.closesAtMs),
    totals: AREAS.map((area) => BigInt(proof.totals[area])),
    deal: dealOf(proof.turned, proof.hands, 1),
  });
