"""What the wallet announces on the ledger's topic."""

import asyncio
from collections.abc import Mapping
from typing import Final

from jiule.runtime.events.bus import Event, Topic
from jiule.v1 import events_pb2, game_pb2
from jiule.wallet.settlement import Settlement
from jiule.wallet.stakes import Account, Participant
from jiule.wallet.store.rounds import StoredRound
from jiule.wallet.wire import balance_to_wire, fill_balance

# At about 100 bytes each, a tenth of a broker's default limit for one message.
RESULTS_PER_EVENT: Final = 1000


def transferred(
    key: str, kind: str, account_id: str, account: Account, amount: int, id: int, at_ms: int
) -> Event:
    entry = game_pb2.Entry(transfer_id=id, kind=kind, amount=amount, created_at_ms=at_ms)
    fact = events_pb2.CoinsTransferred(
        key=key, player_id=account_id, entry=entry, balance=balance_to_wire(account)
    )
    payload = events_pb2.LedgerEvent(transferred=fact).SerializeToString()
    return Event(Topic.LEDGER, account_id, payload)


async def settled(
    stored: StoredRound,
    participants: Mapping[str, Participant],
    settlement: Settlement,
    settled_at_ms: int,
    *,
    returned: bool,
) -> list[Event]:
    nets, events = list(settlement.nets.items()), []
    starts = range(0, max(len(nets), 1), RESULTS_PER_EVENT)
    alike = game_pb2.Settled(
        table_id=stored.table_id, round=stored.round, returned=returned, settled_at_ms=settled_at_ms
    )
    for chunk, start in enumerate(starts):
        await asyncio.sleep(0)
        event = events_pb2.LedgerEvent(
            settled=events_pb2.RoundSettled(
                table_id=stored.table_id,
                round=stored.round,
                chunk=chunk,
                chunk_count=len(starts),
                forfeited=settlement.forfeited,
            )
        )
        for player_id, net in nets[start : start + RESULTS_PER_EVENT]:
            player, result = participants[player_id], event.settled.results.add()
            result.CopyFrom(alike)
            result.player_id, result.net, result.ran_away = player_id, net, player.ran_away
            result.banked = player_id == stored.betting.banker_id
            result.stakes.extend(player.stakes)
            fill_balance(result.balance, player.account)
        events.append(Event(Topic.LEDGER, stored.table_id, event.SerializeToString()))
    return events
