"""Signs up bots where players cannot sign themselves up, for a smoke test."""

import secrets

from jiule.office.credentials import Caller
from jiule.office.operations.parameters import Action
from jiule.players import store
from jiule.players.sessions import Sessions
from jiule.players.tokens import Tokens
from jiule.rules.players import PlayerKind
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.v1.play_pb2 import Session
from jiule.v1.wallet_pb2 import OpenAccountRequest


class Bots:
    def __init__(self, service: Service, database: Database, peers: Peers) -> None:
        tokens = Tokens(service.secrets.keys("JIULE_TOKEN_KEYS"), None)
        self._sessions = Sessions(service.settings.accounts, database, tokens)
        self._database = database
        self._peers = peers

    async def add_bot(self, _: Caller, asked: Action) -> Session:
        """The session cannot be renewed, so it ends with its token."""
        player_id = PlayerKind.BOT + secrets.token_hex(12)
        await call(self._peers.wallet.OpenAccount, OpenAccountRequest(player_id=player_id))
        async with self._database.transaction() as connection:
            await store.add_player(connection, player_id, "check")
            session = await self._sessions.start(connection, player_id)
        session.ClearField("refresh_token")
        return session
