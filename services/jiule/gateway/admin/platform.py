"""The operations that an operator's platform builds on: coins, suspension, erasure and the feed."""

from contextlib import suppress

from jiule.gateway.admin import parameters as takes
from jiule.gateway.admin import store
from jiule.gateway.admin.handlers import Caller
from jiule.gateway.identity import news
from jiule.gateway.identity.subjects import Subjects, subjects_of
from jiule.gateway.peers import Peers
from jiule.runtime.errors import Forbidden, NotFound, Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.client import call
from jiule.v1 import books_pb2, game_pb2, wallet_pb2
from jiule.v1 import operator_pb2 as pb


class PlatformHandlers:
    """Where an action names a `subject`, its `player_id` has been filled in."""

    def __init__(self, database: Database, peers: Peers, subjects: Subjects) -> None:
        self._database = database
        self._peers = peers
        self._subjects = subjects

    async def balance(self, _: Caller, asked: takes.OneSubject) -> pb.SubjectBalance:
        link = await self._subjects.find(asked.subject)
        answer = pb.SubjectBalance(
            player_id=link.player_id if link.entered or link.has_profile else "",
            balance=game_pb2.Balance(),
            suspended=link.suspended,
            coins_locked=link.coins_locked,
            erased=link.erased,
        )
        with suppress(NotFound):
            answer.balance.CopyFrom(await self._balance_of(link.player_id))
            answer.player_id = link.player_id
        return answer

    async def transfer(
        self, caller: Caller, asked: takes.Transfer
    ) -> books_pb2.MakeTransferResponse:
        # Or a mistyped id would send coins to an account that nobody can ever open.
        if not asked.subject:
            await self._balance_of(asked.player_id)
        async with self._database.transaction(snapshot=True) as connection:
            profile = await store.profile(connection, asked.player_id) or pb.Profile()
            subject = (await subjects_of(connection, [asked.player_id])).get(asked.player_id)
        request = books_pb2.MakeTransferRequest(
            operator_token=caller.token,
            key=asked.key,
            player_id=asked.player_id,
            amount=asked.amount or None,
            sweep=asked.sweep,
            subject=subject or "",
        )
        if asked.amount > 0 and profile.erased:
            request.refusal = "the player was erased, and cannot be credited"
        elif asked.amount <= 0 and profile.coins_locked:
            request.refusal = "the player is suspended with their coins locked"
        if request.sweep or request.refusal:
            order = books_pb2.OrderTransferRequest(request=request)
            response = (await call(self._peers.books.OrderTransfer, order)).response
        else:
            response = await call(self._peers.books.MakeTransfer, request)
        if subject:
            response.transfer.subject = subject
        return response

    async def find_transfer(
        self, caller: Caller, asked: takes.TransferSearch
    ) -> books_pb2.GetTransferResponse:
        own_only = caller.operator.scope == "transfers"
        if own_only and asked.operator not in ("", caller.operator.name):
            raise Forbidden("the transfers scope finds only its own transfers")
        request = books_pb2.GetTransferRequest(
            key=asked.key,
            operator=asked.operator or caller.operator.name,
            or_anyones=not (own_only or asked.operator),
        )
        found = await call(self._peers.books.GetTransfer, request)
        async with self._database.statements() as connection:
            for subject in (await subjects_of(connection, [found.transfer.player_id])).values():
                found.transfer.subject = subject
        return found

    async def ledger(self, caller: Caller, asked: takes.LedgerPage) -> books_pb2.ReadLedgerResponse:
        request = books_pb2.ReadLedgerRequest(**dict(asked))
        page = await call(self._peers.books.ReadLedger, request)
        async with self._database.transaction(snapshot=True) as connection:
            await store.annotate(connection, page.lines, page.events)
        for line in page.lines:
            # Reasons come from the log of actions, which this scope may not read.
            if caller.operator.scope == "transfers" and line.operator != caller.operator.name:
                line.ClearField("reason")
        return page

    async def suspend(
        self, _: Caller, asked: takes.Suspension | takes.SubjectsSuspension
    ) -> pb.Done:
        chosen = asked.lock_coins if "lock_coins" in asked.model_fields_set else None
        async with self._database.transaction() as connection:
            await store.set_suspended(connection, asked.player_id, True, chosen)
        # A sweep is held up only once the wallet knows. Until then, the operator must ask again.
        while chosen and await news.tell(self._database, self._peers):
            pass
        return await self._announced()

    async def reinstate(
        self, _: Caller, asked: takes.PlayerAction | takes.SubjectAction
    ) -> pb.Done:
        async with self._database.transaction() as connection:
            await store.set_suspended(connection, asked.player_id, False, False)
        return await self._announced()

    async def erase(self, _: Caller, asked: takes.PlayerAction | takes.SubjectAction) -> pb.Done:
        # While the `sub` is still known, so that the erasure's own event on Kafka can carry it.
        await self._announced()
        async with self._database.transaction() as connection:
            await store.erase(connection, asked.player_id)
        return await self._announced()

    suspend_subject, reinstate_subject, erase_subject = suspend, reinstate, erase

    async def _announced(self) -> pb.Done:
        """If the wallet is away, it is told when it is back."""
        with suppress(Unavailable):
            await news.tell(self._database, self._peers)
        return pb.Done()

    async def _balance_of(self, player_id: str) -> game_pb2.Balance:
        request = wallet_pb2.GetAccountRequest(player_id=player_id)
        return (await call(self._peers.wallet.GetAccount, request)).balance
