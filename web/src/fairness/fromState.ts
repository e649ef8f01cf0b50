/** Between a table's state and a proof, in both directions. */

import { create } from "@bufbuild/protobuf";
import { type Deal, DealSchema, type TableState } from "../gen/jiule/v1/game_pb";
import { AREAS, dealingOrder, type Hands, handOf, judge, SEATS } from "./rules";
import type { Proof } from "./verify";

export const hex = (bytes: Iterable<number> = []) =>
  [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** These are the cards that are drawn, and so the ones that are checked. */
export function handsIn(deal?: Deal): Hands {
  const cardsAt = (seat: number) =>
    deal?.hands.flatMap((hand) => (hand.seat === seat ? hand.cards : []));
  return Object.fromEntries(SEATS.map((seat, at) => [seat, cardsAt(at + 1) ?? []])) as Hands;
}

/** All that a page shows of a deal follows from its cards, which are all that a proof covers. */
export function dealOf(turned: string, hands: Hands, ace: number): Deal {
  return create(DealSchema, {
    turned,
    hands: dealingOrder(turned).map((seat) => ({
      seat: SEATS.indexOf(seat) + 1,
      cards: hands[seat],
      ...handOf(hands[seat], ace),
    })),
    results: judge(hands, ace).map((pays) => 2 - pays),
  });
}

/** The same cards, with the names, order and results that the rules give them. */
export const named = (deal: Deal, ace: number) => dealOf(deal.turned, handsIn(deal), ace);

/** Nothing here is trusted. A part that is missing or wrong fails the checks of the proof. */
export function proofIn(state: TableState): Proof | undefined {
  const { opening, seal, commitmentParts: parts } = state;
  const deal = state.deal ?? state.earlyDeal;
  if (!opening) return undefined;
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
    hands: handsIn(deal),
  };
}
