/**
 * The ids of repeated bets. Every device of a player works out the same series of them for a stake,
 * and takes the next only when the last was refused. So at most one of a series is ever placed.
 */

import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "../fairness/fromState";
import type { Bet } from "../gen/jiule/v1/game_pb";

const seriesOf = ({ tableId, round, area, amount }: Bet) => `${tableId} ${round} ${area} ${amount}`;

export class Repeats {
  /** The server's `betKey`. Without it, others could test guesses against the round's tree. */
  key: Uint8Array = new Uint8Array();
  private readonly refusals = new Map<string, number>();

  /** The same bet, under the first id of its series that is not known to have been refused. */
  named(bet: Bet): Bet {
    const series = seriesOf(bet);
    const text = new TextEncoder().encode(`repeat ${series} ${this.refusals.get(series) ?? 0}`);
    return { ...bet, betId: hmac(sha256, this.key, text).slice(0, 16) };
  }

  /** Says whether the bet was a repeat. */
  noteRefused(bet: Bet): boolean {
    if (hex(this.named(bet).betId) !== hex(bet.betId)) return false;
    this.refusals.set(seriesOf(bet), (this.refusals.get(seriesOf(bet)) ?? 0) + 1);
    return true;
  }
}
