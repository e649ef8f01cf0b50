"""Who banks at a table, and the queue to bank."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from jiule.rules.refusals import Refusal
from jiule.rules.room import Room


@dataclass(frozen=True, slots=True)
class Seating:
    """A question for the wallet, which alone knows who has the coins and who banks elsewhere."""

    sitting_id: str | None
    """The banker, if they may stay."""
    applicant_ids: tuple[str, ...]

    @property
    def candidate_ids(self) -> tuple[str, ...]:
        return (self.sitting_id, *self.applicant_ids) if self.sitting_id else self.applicant_ids


@dataclass(frozen=True, slots=True)
class Bank:
    banker_id: str | None = None
    """A player. The house is the wallet's fallback, and is never named here."""
    rounds_banked: int = 0
    net: int = 0
    leaving: bool = False
    queue: tuple[str, ...] = ()
    turn: int = 0
    seating: Seating | None = None

    def has(self, player_id: str) -> bool:
        return player_id in self.queue or (player_id == self.banker_id and not self.leaving)

    @property
    def player_ids(self) -> tuple[str, ...]:
        return (self.banker_id, *self.queue) if self.banker_id else self.queue


def apply(
    bank: Bank, room: Room, player_id: str, available: int, banks_elsewhere: bool
) -> Bank | Refusal:
    if bank.has(player_id):
        return bank
    if banks_elsewhere:
        return Refusal.BANKING_ELSEWHERE
    if available < room.banker_minimum:
        return Refusal.BELOW_BANKER_MINIMUM
    if len(bank.queue) >= room.queue_limit:
        return Refusal.QUEUE_FULL
    return replace(bank, queue=(*bank.queue, player_id))


def withdraw(bank: Bank, player_id: str) -> Bank | Refusal:
    if player_id == bank.banker_id and player_id not in bank.queue:
        return Refusal.ALREADY_BANKER
    return replace(bank, queue=tuple(one for one in bank.queue if one != player_id))


def step_down(bank: Bank, player_id: str, *, allowed_now: bool) -> Bank | Refusal:
    if player_id != bank.banker_id:
        return Refusal.NOT_BANKER
    if not allowed_now:
        return Refusal.NOT_WAITING_PHASE
    return replace(bank, leaving=True)


def without(bank: Bank, player_ids: Collection[str]) -> Bank:
    """Applicants go at once, and the banker at the next seating."""
    return replace(
        bank,
        leaving=bank.leaving or bank.banker_id in player_ids,
        queue=tuple(one for one in bank.queue if one not in player_ids),
    )


def after_round(bank: Bank, room: Room, banker_net: int) -> Bank:
    banked = bank.rounds_banked + 1
    leaving = bank.leaving or banked >= room.banker_rounds
    return replace(bank, rounds_banked=banked, net=bank.net + banker_net, leaving=leaving)


def ask_for_seating(bank: Bank) -> Bank:
    if not bank.player_ids:
        return bank
    sitting_id = None if bank.leaving else bank.banker_id
    return replace(bank, turn=bank.turn + 1, seating=Seating(sitting_id, bank.queue))


def ask_to_vacate(bank: Bank) -> Bank:
    """The applicants keep their places for the next round."""
    return replace(bank, turn=bank.turn + 1, seating=Seating(None, ()))


def seated(bank: Bank, chosen_id: str | None) -> Bank:
    """Applicants whom the wallet passed over have had their turn, and lose their place."""
    assert bank.seating is not None
    asked = bank.seating.applicant_ids
    if chosen_id is not None and chosen_id == bank.seating.sitting_id:
        return replace(bank, seating=None)
    had_a_turn = asked[: asked.index(chosen_id) + 1] if chosen_id in asked else asked
    return Bank(
        banker_id=chosen_id,
        # They may have withdrawn while the wallet was being asked.
        leaving=chosen_id is not None and chosen_id not in bank.queue,
        queue=tuple(one for one in bank.queue if one not in had_a_turn),
        turn=bank.turn,
    )
