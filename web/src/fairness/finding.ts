/** All that is known of one round's fairness. It is plain JSON, so that it can be kept as evidence. */

import type { JsonValue } from "@bufbuild/protobuf";
import { type Chain, dueAtMs } from "./chain";
import type { Witnessed } from "./sightings";
import type { Check, Outcomes, Proof } from "./verify";
import { WORDING } from "./wording";

export interface Finding {
  tableId: string;
  round: number;
  witnessed: Witnessed;
  outcomes: Outcomes;
  /** The text that was checked, exactly. */
  proofText?: string;
  /** Set once `proofText` has been found to be well formed. */
  proof?: Proof;
  /** A different proof of the same round, if the server gave one. */
  otherProofText?: string;
  /** The player's accepted bets, their result, and the server's list of their sealed bets. */
  bets?: JsonValue[];
  result?: JsonValue;
  sealedBets?: JsonValue;
  /** The server has yet to show that the player's bets are under the seal. */
  awaitsBets?: boolean;
}

export type Verdict = "checked" | "unchecked" | "failed";

/** The checks that must have held before a round counts as checked. */
export function neededChecks({ proof }: Finding): Check[] {
  const always: Check[] = ["format", "commitment", "signature", "seal", "cards"];
  return proof?.beacon ? [...always, "beacon"] : always;
}

export function verdictOf(finding?: Finding): Verdict {
  if (!finding) return "unchecked";
  const { outcomes, awaitsBets } = finding;
  if (Object.values(outcomes).includes(false)) return "failed";
  const allHeld = neededChecks(finding).every((check) => outcomes[check]);
  return allHeld && !awaitsBets ? "checked" : "unchecked";
}

/** A check that has failed stays failed. */
export function record(finding: Finding, outcomes: Outcomes): void {
  for (const [check, held] of Object.entries(outcomes) as [Check, boolean?][]) {
    if (held !== undefined && finding.outcomes[check] !== false) finding.outcomes[check] = held;
  }
}

export function sealedBeforeBeacon({ proof, witnessed }: Finding, chains: Chain[]): boolean {
  const chain = chains.find((one) => one.hash === proof?.beacon?.chain);
  const dueMs = chain && proof?.beacon ? dueAtMs(chain, proof.beacon.round) : 0;
  return witnessed.seals[0]?.atMs < dueMs;
}

/** The proof with what was seen beside it, in the form of a line of `jiule verify --follow`. */
export function evidenceOf({ proof, outcomes, awaitsBets, ...rest }: Finding): string {
  const failedChecks = (Object.keys(outcomes) as Check[]).filter((one) => outcomes[one] === false);
  const faults = failedChecks.map((check) => WORDING[check].failed[1]);
  return JSON.stringify({ ...rest, ...proof, faults, failedChecks }, null, 1);
}
