"""Who pays whom when a round ends."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import Final, TypeAlias

from jiule.rules.areas import AreaResult, net_of, winnings
from jiule.wallet.stakes import BettingRound, Participant

WINNERS_SHOWN: Final = 5

Winners: TypeAlias = Sequence[tuple[str, int]]
"""Players and their results, from the biggest."""


def banker_net_of(round: BettingRound, results: Sequence[AreaResult]) -> int:
    """Running away changes nothing for the banker: the system takes the runner's place."""
    return -winnings(round.totals, results)


def forfeited_by(runners_stakes: Sequence[int], results: Sequence[AreaResult]) -> int:
    """The system keeps what those stakes would have come to."""
    return sum(runners_stakes) + winnings(runners_stakes, results)


def settle(
    round: BettingRound,
    participants: Mapping[str, Participant],
    results: Sequence[AreaResult] | None,
) -> dict[str, int]:
    """Pays and releases their accounts, and returns their results. With none, stakes go back."""
    nets = {}
    for player_id, one in participants.items():
        if player_id == round.banker_id:
            net, held = banker_net_of(round, results) if results else 0, round.frozen
        else:
            net, held = net_of(one.stakes, one.ran_away, results) if results else 0, sum(one.stakes)
        one.account.change(balance=net, held=-held)
        nets[player_id] = net
    return nets


def best_of(nets: Iterable[tuple[str, int]], banker_id: str | None) -> Winners:
    won = ((-net, player_id) for player_id, net in nets if net > 0 and player_id != banker_id)
    return [(player_id, -net) for net, player_id in heapq.nsmallest(WINNERS_SHOWN, won)]
