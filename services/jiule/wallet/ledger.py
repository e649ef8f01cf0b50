"""Coins that come from the mint: starting grants, top-ups, and the funding of a house."""

from typing import Final

from jiule.rules.players import is_players_id
from jiule.runtime.errors import Conflict
from jiule.runtime.events.outbox import add_events
from jiule.runtime.postgres.database import Connection
from jiule.runtime.settings.model import TopUpSettings
from jiule.wallet import events, store
from jiule.wallet.stakes import Account

MINT: Final = "mint"
FORFEITS: Final = "forfeits"
CLEARING: Final = "clearing"

_DAY_MS: Final = 86_400_000


async def mint(
    connection: Connection, key: str, kind: str, account_id: str, account: Account, amount: int
) -> bool:
    """Moves coins from the mint to a locked account, or back if negative, once for each key."""
    added = await store.transfers.add(connection, key, kind, {account_id: amount, MINT: -amount})
    if added:
        account.change(balance=amount)
    # Written even for a repeat, so that its commit waits for a synchronous standby.
    await store.accounts.save(connection, {account_id: account})
    if added:
        event = events.transferred(key, kind, account_id, account, amount, *added)
        await add_events(connection, store.SCHEMA, [event])
    return bool(added)


async def open_account(connection: Connection, player_id: str, starting_coins: int) -> Account:
    account = await _lock_players_account(connection, player_id)
    if coins := min(starting_coins, account.headroom):
        await mint(connection, f"grant:{player_id}", "grant", player_id, account, coins)
    return account


async def top_up(
    connection: Connection, player_id: str, offer: TopUpSettings | None
) -> tuple[Account, bool]:
    """Also says whether coins were granted."""
    account = await _lock_players_account(connection, player_id)
    # Held coins count, or staking everything would look like being broke.
    if offer is None or account.balance >= offer.below or offer.coins > account.headroom:
        return account, False
    key = _top_up_key(player_id, await store.rounds.now_ms(connection))
    return account, await mint(connection, key, "top_up", player_id, account, offer.coins)


async def ms_until_top_up(connection: Connection, player_id: str) -> int:
    now_ms = await store.rounds.now_ms(connection)
    taken = await store.transfers.exists(connection, _top_up_key(player_id, now_ms))
    return _DAY_MS - now_ms % _DAY_MS if taken else 0


def _top_up_key(player_id: str, now_ms: int) -> str:
    return f"top_up:{player_id}:{now_ms // _DAY_MS}"


async def fund_house(connection: Connection, house_id: str, account: Account, coins: int) -> None:
    """Only an account that has never changed is funded."""
    if account.version == 0 and not await mint(
        connection, house_id, "house", house_id, account, coins
    ):
        raise Conflict(f"the ledger already has a transfer with the key {house_id}")


async def _lock_players_account(connection: Connection, player_id: str) -> Account:
    if not is_players_id(player_id):
        raise Conflict("that is not a player's id")
    return (await store.accounts.lock(connection, [player_id]))[player_id]
