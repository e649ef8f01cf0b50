/** A revealed round's proof, put together from the table's state, with nothing to fetch. */

import type { TableState } from "../gen/jiule/v1/game_pb";
import { AREAS, type Hands, SEATS } from "./rules";
import type { Proof } from "./verify";

export const hex = (bytes: Iterable<number> = []) =>
  [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** Nothing here is trusted. A part that is missing or wrong fails the checks of the proof. */
export function proofIn(state: TableState): Proof | undefined {
  const { opening, seal, commitmentParts: parts } = state;
  const deal = state.deal ?? state.earlyDeal;
  if (!opening) return undefined;
  const cardsOf = (index: number) => deal?.hands.find((hand) => hand.seat === index + 1)?.cards;
  return {
    format: 1,
    tableId: state.tableId,
    round: Number(state.round),
    acePoints: state.room?.acePoints ?? 0,
    closesAtMs: Number(state.closesAtMs),
    previous: hex(parts?.previous),
    beacon: parts?.beaconRound
      ? {
          chain: hex(parts.beaconChain),
          round: Number(parts.beaconRound),
          signature: hex(opening.beaconSignature),
        }
      : null,
    commitment: hex(state.commitment),
    commitmentSignature: hex(parts?.signature),
    dealerKey: hex(parts?.dealerKey),
    betCount: Number(state.betCount),
    totals: Object.fromEntries(AREAS.map((area, index) => [area, Number(state.totals[index])])),
    betsRoot: hex(seal?.betsRoot),
    seal: hex(seal?.seal),
    sealSignature: hex(seal?.signature),
    seed: hex(opening.seed),
    turned: deal?.turned ?? "",
    hands: Object.fromEntries(SEATS.map((seat, index) => [seat, cardsOf(index)])) as Hands,
  };
}
