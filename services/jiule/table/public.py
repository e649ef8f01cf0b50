"""What everyone may know of a table. The cards are in it only once the round is decided."""

import json
from dataclasses import asdict
from functools import lru_cache

from jiule.fairness.proof import Proof, read_proof
from jiule.rules.areas import NO_STAKES, AreaResult, judge
from jiule.rules.deal import dealing_order
from jiule.rules.hands import hand_of
from jiule.rules.players import house_id
from jiule.runtime.rpc import wire
from jiule.table.bank import Bank
from jiule.table.orders import Orders
from jiule.table.round import Step, Table
from jiule.v1 import game_pb2 as pb


@lru_cache(maxsize=1024)
def _proof_in(proof_json: str) -> Proof:
    return read_proof(json.loads(proof_json))


def results_of(proof_json: str) -> tuple[AreaResult, ...]:
    proof = _proof_in(proof_json)
    return judge(proof.deal.hands, proof.commitment.terms.ace_points)


@lru_cache(maxsize=1024)
def _deal_of(proof_json: str) -> pb.Deal:
    proof = _proof_in(proof_json)
    deal = pb.Deal(turned=proof.deal.turned, results=wire.results_to_wire(results_of(proof_json)))
    for seat in dealing_order(proof.deal.turned):
        hand = hand_of(*proof.deal.hands[seat], proof.commitment.terms.ace_points)
        deal.hands.add(
            seat=pb.Seat.Value(f"SEAT_{seat.name}"),
            cards=hand.cards,
            name=hand.name,
            tier=hand.tier,
            points=hand.points,
            better_card=hand.better_card,
        )
    return deal


def record_of(table: Table) -> pb.RoundRecord:
    round = table.round
    assert round.proof is not None
    assert round.bets is not None
    return pb.RoundRecord(
        table_id=table.id,
        round=round.number,
        closes_at_ms=round.closes_at_ms,
        banker=wire.player_to_wire(round.banker_id),
        banker_net=round.banker_net,
        totals=round.bets.totals,
        bet_count=round.bets.bet_count,
        deal=_deal_of(round.proof),
        winners=wire.winners_to_wire(round.winners),
    )


def _departures_of(bank: Bank) -> list[pb.Departure]:
    reasons = [(one.player_id, one.reason) for one in bank.departures]
    if bank.banker_id and bank.leaving:
        reasons.append((bank.banker_id, bank.why_leaving))
    return [
        pb.Departure(
            player_id=player_id, reason=pb.DepartureReason.Value(f"DEPARTURE_REASON_{reason.name}")
        )
        for player_id, reason in reasons
    ]


def state_of(table: Table) -> pb.TableState:
    """The driver adds what only it knows: the version, the time, the head count, live totals."""
    round, bank = table.round, table.bank
    state = pb.TableState(
        table_id=table.id,
        round=round.number,
        phase=pb.PHASE_WAITING,
        phase_ends_at_ms=round.deadline_ms,
        room=wire.room_to_wire(round.room),
        closes_at_ms=round.closes_at_ms,
        retired=table.retired,
        totals=NO_STAKES,
        departures=_departures_of(bank),
    )
    if round.step is Step.REST:
        state.paused = not table.retired
        return state
    banker_id = round.banker_id
    if round.step in (Step.COMMIT, Step.WAIT, Step.OPEN):
        banker_id = bank.banker_id or (house_id(table.id) if round.room.house_banks else None)
    else:
        state.phase = pb.PHASE_REVEAL if round.step is Step.REVEAL else pb.PHASE_BETTING
        state.frozen = round.frozen
    if banker := wire.player_to_wire(banker_id):
        state.banker.CopyFrom(banker)
    if banker_id and banker_id == bank.banker_id:
        state.banker_rounds_left = max(0, round.room.banker_rounds - bank.rounds_banked)
        state.banker_net = bank.net
        state.banker_leaving = bank.leaving
        if bank.amount is not None:
            state.banker_amount = bank.amount
    amounts = dict(bank.queue_amounts)
    state.queue_amounts.extend(amounts.get(player_id, 0) for player_id in bank.queue)
    state.queue.extend(filter(None, map(wire.player_to_wire, bank.queue)))
    if round.commitment:
        state.commitment = round.commitment.commitment
        state.commitment_parts.CopyFrom(wire.commitment_parts_to_wire(round.commitment))
    if round.bets:
        state.bet_count, state.totals[:] = round.bets.bet_count, round.bets.totals
        if round.seal:
            state.seal.CopyFrom(wire.seal_to_wire(round.seal, round.bets))
    if round.proof and round.step in (Step.SETTLE, Step.REVEAL):
        proof = _proof_in(round.proof)
        deal = state.deal if round.step is Step.REVEAL else state.early_deal
        deal.CopyFrom(_deal_of(round.proof))
        state.opening.seed = proof.seed
        state.opening.beacon_signature = proof.beacon_signature or b""
        state.winners.extend(wire.winners_to_wire(round.winners))
    return state


def add_orders(state: pb.TableState, table: Table, orders: Orders, now_ms: int) -> None:
    resting = table.round.step is Step.REST
    if orders.room is None:
        state.closed = True
    elif resting:
        state.room.CopyFrom(wire.room_to_wire(orders.room))
    if (table.paused or orders.paused) and not resting:
        state.pause_pending = True
    if table.paused:
        state.own_pause = True
    if table.notice:
        state.own_notice = table.notice
    state.notice = "\n".join(filter(None, (*orders.notices, table.notice)))
    if window := orders.next_window(now_ms):
        state.maintenance.CopyFrom(pb.Maintenance(**asdict(window)))


def seconds_between_totals(player_count: int, bets_per_second: float) -> float:
    """Totals give way as the table grows, and again as gateways have more bets to answer."""
    return min(max(0.25, player_count / 5000 * (1 + bets_per_second / 5000)), 5)


def seconds_until_totals(last: pb.TableState, apart: float, now_ms: int) -> float:
    """They keep that far from the last state, and from the close, when bets need the gateways."""
    seconds = min(max(0, apart - (now_ms - last.server_time_ms) / 1000), apart)
    to_close = (last.closes_at_ms - now_ms) / 1000
    # The seal brings the final totals, and so takes the place of these.
    return to_close + apart if 0 < to_close < seconds + apart else seconds
