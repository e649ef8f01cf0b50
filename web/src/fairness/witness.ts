/**
 * Keeps what a player's connection saw arrive, and holds each round's proof to it. A round counts as
 * checked only when every check has run, and a proof that does not come in time is a failure.
 */

import { fromJson, type JsonValue, toJson } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { Problem } from "../client/http";
import {
  type Bet,
  BetSchema,
  Phase,
  type RoundRecord,
  SealedBetSchema,
  type Settled,
  SettledSchema,
  type TableState,
} from "../gen/jiule/v1/game_pb";
import { SealedBetListSchema } from "../gen/jiule/v1/play_pb";
import type { Chain } from "./chain";
import { type Finding, record, verdictOf } from "./finding";
import { proofIn } from "./fromState";
import { areSealed, couldBeSealed, resultFollows, shareChecked } from "./ownPart";
import { compare, contradictionsIn, noteDeal, noteState, nothingSeen } from "./sightings";
import { checksOf, type Outcomes, type Proof, sameProof } from "./verify";

export interface Sources {
  now(): number;
  chains(): Chain[];
  proofText(tableId: string, round: number): Promise<string>;
  sealedBets(tableId: string, round: number): Promise<JsonValue>;
  /** Is told again whenever more is known of a round that has failed. */
  onFailure(finding: Finding): void;
}

interface Case {
  finding: Finding;
  placed: Bet[];
  result?: Settled;
  /** Its cards have been dealt, so it has a proof. */
  isDue: boolean;
  /** The server lists it as a past round, so it has no excuse for lacking the proof. */
  isListed: boolean;
  /** Drawn once. The player's bets are checked if this is below the round's share. */
  lot: number;
  /** How long the server has owed its proof or its bets' paths, on a connection that works. */
  waitedMs: number;
  tries: number;
  /** The next try, from when it is planned until it has ended. */
  trying?: ReturnType<typeof setTimeout>;
}

const ROUNDS_KEPT = 100;
const TRIES_AWAY_FROM_THE_TABLE = 6;
const UNFINISHED_KEPT = 10;
// The paths may yet come with the result.
const RESULT_PATIENCE_MS = 1500;
const RETRY_MS = 700;
const TICK_MS = 500;
const LONGEST_SPREAD_MS = 5000;
const LEAST_PATIENCE_MS = 3000;
const MOST_PATIENCE_MS = 20_000;
// Archiving removes a round's bets, so for an old round an empty list proves nothing.
const BETS_KEPT_MS = 3_600_000;

export class Witness {
  private readonly cases = new Map<string, Case>();
  private readonly changes = signal(0);
  /** The table's newest state, for as long as states keep coming. */
  private watching?: TableState;
  private ticker?: ReturnType<typeof setInterval>;

  constructor(private readonly sources: Sources) {}

  /** Reading it in a component or an effect subscribes to it. */
  finding(tableId: string, round: bigint | number): Finding | undefined {
    this.changes.value;
    const known = this.cases.get(`${tableId}/${round}`);
    return known && { ...known.finding };
  }

  /** The newest rounds that were watched and are not checked yet. A reload must not forgive them. */
  unfinished(): Finding[] {
    this.changes.value;
    return [...this.cases.values()]
      .filter(
        ({ finding }) => finding.witnessed.commitments.length && verdictOf(finding) === "unchecked",
      )
      .slice(-UNFINISHED_KEPT)
      .map(({ finding, placed }) => ({
        ...finding,
        bets: placed.map((bet) => toJson(BetSchema, bet)),
      }));
  }

  /** Takes over a finding from before a reload, or a failure from another tab. */
  restore(kept: Finding): void {
    const one = this.caseOf(kept.tableId, kept.round);
    if (verdictOf(one.finding) === "failed") return;
    Object.assign(one.finding, { proof: undefined, proofText: undefined }, structuredClone(kept));
    const placed = (kept.bets ?? []).map((bet) => fromJson(BetSchema, bet));
    if (placed.length > one.placed.length) one.placed = placed;
    if (kept.awaitsBets) one.lot = 0;
    one.isDue ||= kept.witnessed.deals.length > 0;
    this.changes.value = this.changes.peek() + 1;
    this.pursue(one, 0);
  }

  /** The connection was lost, or the player has left the table. No deadline runs meanwhile. */
  noteGap(): void {
    this.watching = undefined;
    clearInterval(this.ticker);
    for (const one of this.cases.values()) one.waitedMs = 0;
  }

  noteState(state: TableState): void {
    const [{ tableId }, round, before] = [state, Number(state.round), this.watching];
    if (before && state.round > before.round + 1n) this.noteGap();
    if (!this.watching) this.ticker = setInterval(() => this.tick(), TICK_MS);
    this.watching = state;
    if (showsARound(state)) this.noteRound(this.caseOf(tableId, round), state);
    if (before?.round === state.round && isResting(before) === isResting(state)) return;
    for (const one of this.watchedAt(tableId)) {
      one.isDue ||= one.finding.round < round || (state.paused && one.finding.round === round);
      this.pursue(one, state.playerCount, true);
    }
  }

  /** A past round, as a replay shows it. */
  noteRecord(tableId: string, { round, deal, totals }: RoundRecord): void {
    const one = this.caseOf(tableId, Number(round));
    if (deal) noteDeal(one.finding.witnessed, this.sources.now(), deal, totals);
    one.isDue = one.isListed = true;
    this.review(one);
    this.pursue(one, 0, true);
  }

  noteOwn(tableId: string, round: bigint, placed: Bet[], result?: Settled): void {
    const one = this.caseOf(tableId, Number(round));
    // After a reload, more bets may have been restored here than the model remembers.
    if (placed.length > one.placed.length) one.placed = placed;
    else if (one.result === result) return;
    one.result = result;
    if (result?.sealed?.bets.length) {
      one.finding.sealedBets ??= {
        bets: result.sealed.bets.map((bet) => toJson(SealedBetSchema, bet)),
      };
    }
    this.review(one);
  }

  /** The player has asked about a dealt round, so nothing is left to chance. */
  async examine(tableId: string, round: bigint): Promise<void> {
    const one = this.caseOf(tableId, Number(round));
    Object.assign(one, { isDue: true, lot: 0, tries: 0 });
    this.review(one);
    // Of an older round, only the server knows whether the player had bets in it.
    if (!one.finding.sealedBets) {
      this.askForBets(one.finding).then(
        () => this.review(one),
        () => {},
      );
    }
    // What everyone else is given must be the same proof.
    this.noteProof(one, await this.sources.proofText(tableId, Number(round)));
  }

  private noteRound(one: Case, state: TableState): void {
    noteState(one.finding.witnessed, this.sources.now(), state);
    one.isDue ||= Boolean(state.deal ?? state.earlyDeal);
    const proof = proofIn(state);
    if (proof) this.noteProof(one, JSON.stringify(proof));
    else this.review(one, state.playerCount);
  }

  private noteProof(one: Case, text: string): void {
    const { finding } = one;
    finding.proofText ??= text;
    if (finding.proofText !== text && !sameProof(finding.proofText, text)) {
      finding.otherProofText ??= text;
      record(finding, { single: false });
    }
    this.review(one);
  }

  /** Runs every check that can be run with what is at hand, and goes after the rest. */
  private review(one: Case, crowd = 0): void {
    const { finding } = one;
    record(finding, contradictionsIn(finding.witnessed));
    if (finding.proof) record(finding, this.holdToProof(one, finding.proof));
    this.changes.value = this.changes.peek() + 1;
    if (verdictOf(finding) === "failed") {
      if (one.placed.length) finding.bets = one.placed.map((bet) => toJson(BetSchema, bet));
      if (one.result) finding.result = toJson(SettledSchema, one.result);
      this.sources.onFailure(finding);
    }
    this.pursue(one, finding.awaitsBets ? (finding.proof?.betCount ?? 0) : crowd);
  }

  private holdToProof({ finding, placed, result, lot }: Case, proof: Proof): Outcomes {
    const before = this.cases.get(`${finding.tableId}/${finding.round - 1}`)?.finding;
    const previous = before?.witnessed.seals[0]?.seal ?? before?.proof?.seal;
    const outcomes = compare(finding.witnessed, proof);
    if (proof.tableId !== finding.tableId || proof.round !== finding.round) outcomes.seen = false;
    if (previous) outcomes.chain = previous === proof.previous;
    if (result) outcomes.result = resultFollows(proof, placed, result);
    const listed = finding.sealedBets ? sealedBetsIn(finding.sealedBets) : undefined;
    const isRecent = this.sources.now() - proof.closesAtMs < BETS_KEPT_MS;
    if (!couldBeSealed(proof, placed)) outcomes.bets = false;
    else if (listed && (listed.length || (placed.length && isRecent))) {
      outcomes.bets = areSealed(proof, placed, listed);
    }
    const hasBets = placed.length > 0 || Boolean(result?.stakes.some(Boolean));
    finding.awaitsBets = hasBets && !listed && lot <= shareChecked(proof.betCount);
    return outcomes;
  }

  /** Others may be asking for the same, so the try is put off by up to a millisecond for each. */
  private pursue(one: Case, crowd: number, afresh = false): void {
    if (afresh) one.tries = 0;
    const isAtTable = this.watching?.tableId === one.finding.tableId;
    if (one.trying || !isOpen(one) || (!isAtTable && one.tries >= TRIES_AWAY_FROM_THE_TABLE))
      return;
    const firstMs = one.finding.awaitsBets && !one.result ? RESULT_PATIENCE_MS : 0;
    const backoffMs = one.tries ? Math.min(one.tries, 5) * RETRY_MS : firstMs;
    const waitMs = backoffMs + Math.random() * Math.min(crowd, LONGEST_SPREAD_MS);
    one.trying = setTimeout(async () => {
      try {
        if (isOpen(one)) await this.advance(one);
        one.tries = 0;
      } catch {
        one.tries++;
      }
      one.trying = undefined;
      if (this.cases.has(`${one.finding.tableId}/${one.finding.round}`)) this.review(one);
    }, waitMs);
  }

  /** Takes the next step. It throws if that must be tried again. */
  private async advance({ finding, isListed }: Case): Promise<void> {
    const { tableId, round } = finding;
    if (finding.proofText === undefined) {
      try {
        const text = await this.sources.proofText(tableId, round);
        finding.proofText ??= text;
      } catch (error) {
        if (!(isListed && error instanceof Problem && error.status === 404)) throw error;
        record(finding, { given: false });
      }
    } else if (finding.awaitsBets) {
      await this.askForBets(finding);
    } else {
      const proof = parsed(finding.proofText);
      record(finding, await checksOf(proof, this.sources.chains()));
      if (finding.outcomes.format) finding.proof = proof as Proof;
      if (lacksChecks(finding)) throw new Error("the beacon's code could not be loaded");
    }
  }

  /** An answer that cannot be read throws, and so counts as none. */
  private async askForBets(finding: Finding): Promise<void> {
    const answer = await this.sources.sealedBets(finding.tableId, finding.round);
    sealedBetsIn(answer);
    finding.sealedBets ??= answer;
  }

  /**
   * What a round owes is due by the end of the next, and only after the server has had its time.
   * That time is counted in ticks, so that none passes while a phone has the page frozen.
   */
  private tick(): void {
    const state = this.watching as TableState;
    const { room, playerCount } = state;
    const roundMs = (room?.waitingMs ?? 0) + (room?.bettingMs ?? 0) + (room?.revealMs ?? 0);
    const leastMs = LEAST_PATIENCE_MS + Math.min(playerCount, LONGEST_SPREAD_MS);
    const patienceMs = isResting(state)
      ? MOST_PATIENCE_MS
      : Math.min(Math.max(roundMs, leastMs), MOST_PATIENCE_MS);
    for (const one of this.watchedAt(state.tableId)) {
      const { proofText, awaitsBets, round } = one.finding;
      const isOwed = isOpen(one) && (proofText === undefined || awaitsBets);
      one.waitedMs = isOwed ? one.waitedMs + TICK_MS : 0;
      if (one.waitedMs > patienceMs && (isResting(state) || state.round > round + 1)) {
        record(one.finding, { given: false });
        this.review(one);
      }
    }
  }

  private watchedAt(tableId: string): Case[] {
    return [...this.cases.values()].filter(
      ({ finding }) => finding.tableId === tableId && finding.witnessed.commitments.length,
    );
  }

  private caseOf(tableId: string, round: number): Case {
    const key = `${tableId}/${round}`;
    const one = this.cases.get(key) ?? {
      finding: { tableId, round, witnessed: nothingSeen(), outcomes: {} },
      placed: [],
      isDue: false,
      isListed: false,
      lot: 1 - Math.random(),
      waitedMs: 0,
      tries: 0,
    };
    this.cases.delete(key);
    this.cases.set(key, one);
    if (this.cases.size > ROUNDS_KEPT) this.cases.delete([...this.cases.keys()][0]);
    return one;
  }
}

const isResting = (state: TableState) => state.paused || state.retired;

/** Only a table that is waiting for its dealer, or is at rest, has nothing to be held to. */
const showsARound = ({ commitment, phase, seal, deal, earlyDeal }: TableState) =>
  phase !== Phase.WAITING || Boolean(commitment.length || seal || deal || earlyDeal);

const lacksChecks = ({ outcomes, proof }: Finding) =>
  outcomes.format === undefined || Boolean(proof?.beacon && outcomes.beacon === undefined);

const isOpen = ({ isDue, finding }: Case) =>
  isDue && finding.outcomes.given !== false && (lacksChecks(finding) || finding.awaitsBets);

const sealedBetsIn = (answer: JsonValue) =>
  fromJson(SealedBetListSchema, answer, { ignoreUnknownFields: true }).bets;

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
