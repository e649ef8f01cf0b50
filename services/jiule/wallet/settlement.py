"""Who pays whom when a round ends."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from jiule.rules.areas import AreaResult, winnings
from jiule.wallet.stakes import BettingRound, Participant

WINNERS_SHOWN: Final = 5


@dataclass(frozen=True, slots=True)
class Settlement:
    nets: dict[str, int]
    """For the banker and every bettor. With `forfeited`, they sum to zero."""
    forfeited: int
    banker_net: int
    winners: list[tuple[str, int]]


def net_of(stakes: Sequence[int], ran_away: bool, results: Sequence[AreaResult]) -> int:
    """A bettor's result."""
    return -sum(stakes) if ran_away else winnings(stakes, results)


def settle(
    round: BettingRound,
    participants: Mapping[str, Participant],
    results: Sequence[AreaResult] | None,
) -> Settlement:
    """Pays and releases every account. With no results, the stakes only go back."""
    nets: dict[str, int] = {}
    for player_id, one in participants.items():
        if staked := sum(one.stakes):
            net = nets[player_id] = net_of(one.stakes, one.ran_away, results) if results else 0
            one.account.change(balance=net, held=-staked)
    best = heapq.nlargest(WINNERS_SHOWN, nets, key=nets.__getitem__)
    winners = [(player_id, nets[player_id]) for player_id in best if nets[player_id] > 0]
    # Running away changes nothing for the banker: the system takes the runner's place.
    banker_net = -winnings(round.totals, results) if results else 0
    if round.banker_id is not None:
        nets[round.banker_id] = banker_net
        participants[round.banker_id].account.change(balance=banker_net, held=-round.frozen)
    return Settlement(nets, -sum(nets.values()), banker_net, winners)
