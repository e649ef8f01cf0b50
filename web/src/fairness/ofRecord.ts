/** Holds what the console shows of a round to its proof, and the proof to the rounds beside it. */

import type { RoundRecord } from "../gen/jiule/v1/game_pb";
import type { Chain } from "./chain";
import { type Finding, isSound, record } from "./finding";
import { named } from "./fromState";
import { compare, noteDeal, nothingSeen } from "./sightings";
import { checksOf, type Proof } from "./verify";

export interface Evidence {
  /** The round that was asked for, whatever the answer says that it is. */
  tableId: string;
  round: number;
  shown?: RoundRecord;
  proofText: string;
  /** The next round's proof. Null if there is no such round, and undefined if it has not come. */
  nextText?: string | null;
  /** The key that signs the table's rounds now. Undefined until it has come. */
  currentKey?: string;
  chains: Chain[];
}

function parsed(text: string): Proof | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A proof covers only the cards, so the hands' names and the results are worked out from them. */
export function dealShown({ record, proof }: { record?: RoundRecord; proof: string }) {
  return record?.deal && named(record.deal, parsed(proof)?.acePoints === 6 ? 6 : 1);
}

async function alone(tableId: string, round: number, text: string, chains: Chain[]) {
  const finding: Finding = { tableId, round, witnessed: nothingSeen(), outcomes: {} };
  const proof = parsed(text);
  record(finding, await checksOf(proof, chains));
  return { ...finding, proof: finding.outcomes.format ? proof : undefined };
}

export async function findingOf(evidence: Evidence): Promise<Finding> {
  const { tableId, round, shown, proofText, nextText, currentKey, chains } = evidence;
  const finding: Finding = await alone(tableId, round, proofText, chains);
  const { proof, witnessed } = finding;
  if (!proof) return finding;
  if (shown?.deal) noteDeal(witnessed, 0, shown.deal, shown.totals);
  const isThisRound = proof.tableId === tableId && proof.round === round;
  const isOnTime = Number(shown?.closesAtMs) === proof.closesAtMs;
  record(finding, { shown: Boolean(isThisRound && isOnTime && compare(witnessed, proof).shown) });

  [finding.pending, finding.caveats] = [[], []];
  if (currentKey === undefined) finding.pending.push("key");
  else if (currentKey === proof.dealerKey.toLowerCase()) record(finding, { key: true });
  else finding.caveats.push("otherKey");
  if (nextText === undefined) finding.pending.push("followed");
  else if (nextText !== null) {
    const next = await alone(tableId, round + 1, nextText, chains);
    if (!next.proof || isSound(next) === false) finding.caveats.push("nextUnsound");
    else
      record(finding, { followed: next.proof.previous.toLowerCase() === proof.seal.toLowerCase() });
  }
  return finding;
}
