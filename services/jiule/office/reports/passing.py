"""Gathers pairs of accounts into findings of likely coin passing. Nothing acts on a finding.

A bot plays all day with whoever is there, and so is never a suspect. But anybody can sign a bot up,
so one is still listed where it is the way by which coins reach a person.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Final

from jiule.office.reports.pairs import Pair
from jiule.rules.days import date_of
from jiule.rules.players import PlayerKind, kind_of
from jiule.runtime.postgres.paging import NEWEST
from jiule.runtime.rpc.wire import player_to_wire
from jiule.v1.reports_pb2 import FindPassingResponse

LEAST_SHARE: Final = 0.7
"""How much of a player's watched play must be with the other account."""

_MANY_ACCOUNTS: Final = 4
_MOST_FINDINGS: Final = 50
_MOST_EVIDENCE: Final = 20


def report(pairs: Sequence[Pair]) -> FindPassingResponse:
    """From pairs that have the least share, with the most coins first."""
    found = sorted(_findings(pairs), key=lambda one: -sum(pair.staked for pair in one[2]))
    findings = [_to_wire(*one) for one in found[:_MOST_FINDINGS]]
    return FindPassingResponse(findings=findings, finding_count=len(found))


def _findings(pairs: Sequence[Pair]) -> Iterator[tuple[str, str, list[Pair]]]:
    by_banker: defaultdict[tuple[int, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        if pair.drained:
            by_banker[pair.week, pair.other_id].append(pair)
    for (week, banker_id), direct in by_banker.items():
        if _is_bot(banker_id):
            continue
        # An account bets mostly against one banker at most, so none is met twice.
        group = list(direct)
        for pair in group:
            group += by_banker.get((week, pair.player_id), []) if _is_bot(pair.player_id) else []
        if len(group) >= _MANY_ACCOUNTS:
            lost = -sum(pair.net for pair in direct)
            words = f"{len(group)} new accounts bet mostly against one banker, and lost {lost:,}"
            if len(group) > len(direct):
                words = f"one banker won {lost:,} from {len(group)} new accounts, by way of bots"
            yield "one_banker", words, group
    known = {pair[:4]: pair for pair in pairs}
    both_ways = ((one, known.get((*one[:2], one.other_id, one.player_id))) for one in pairs)
    mutual = [one for one, back in both_ways if back and _is_telling(one, back)]
    for group in _joined(mutual):
        count = len({pair.player_id for pair in group})
        if group[0].other_banked:
            yield "each_others_bank", f"{count} accounts bet mostly when each other banks", group
        else:
            words = f"{count} accounts mostly bet together, about as much, on different doors"
            yield "opposite_doors", words, group


def _is_bot(player_id: str) -> bool:
    return kind_of(player_id) is PlayerKind.BOT


def _is_telling(one: Pair, back: Pair) -> bool:
    """At a quiet table, a person and a bot take turns to bank without meaning anything by it."""
    of_bots = [pair for pair in (one, back) if _is_bot(pair.player_id)]
    return len(of_bots) < 2 and all(pair.drained or not pair.other_banked for pair in of_bots)


def _joined(pairs: Sequence[Pair]) -> Iterator[list[Pair]]:
    """Those of one week and kind that share an account, however far along."""
    by_player: defaultdict[tuple[int, bool, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        by_player[pair.week, pair.other_banked, pair.player_id].append(pair)
    while by_player:
        group = by_player.popitem()[1]
        for pair in group:
            group += by_player.pop((pair.week, pair.other_banked, pair.other_id), [])
        yield sorted(group, key=lambda one: -one.staked)


def _to_wire(kind: str, summary: str, group: list[Pair]) -> FindPassingResponse.Finding:
    staked = {pair.player_id: pair.staked for pair in reversed(group)}
    finding = FindPassingResponse.Finding(
        kind=kind,
        week=str(date_of(7 * group[0].week - 3)),
        summary=summary,
        staked=min(NEWEST, sum(staked.values())),
        account_count=len({*staked, *(pair.other_id for pair in group)}),
    )
    for pair in group[:_MOST_EVIDENCE]:
        finding.evidence.add(
            player=player_to_wire(pair.player_id),
            other=player_to_wire(pair.other_id),
            rounds=pair.rounds,
            staked=pair.staked,
            share=round(pair.share, 2),
            net=pair.net,
            table_id=pair.table_id,
            round=pair.round,
        )
    return finding
