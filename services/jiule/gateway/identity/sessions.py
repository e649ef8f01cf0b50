"""Starts, renews and ends the sessions of the server's own accounts."""

import re
import secrets
from hashlib import sha256

from jiule.gateway.identity import store
from jiule.gateway.identity.identities import Identity, Suspended
from jiule.gateway.identity.tokens import BadToken, Tokens
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.settings.model import AccountSettings
from jiule.v1 import play_pb2


class SessionEnded(BadToken):
    def __init__(self, reason: store.Ending) -> None:
        super().__init__("The session has ended.")
        self.reason = reason


class Sessions:
    def __init__(self, settings: AccountSettings, database: Database, tokens: Tokens) -> None:
        self._settings = settings
        self._database = database
        self._tokens = tokens

    async def start(self, connection: Connection, player_id: str) -> play_pb2.Session:
        refresh_token = f"{secrets.token_hex(12)}.{secrets.token_hex(32)}"
        session_id, digest = _parts_of(refresh_token)
        days = self._settings.session_days
        await store.add_session(connection, session_id, player_id, digest, days)
        return self._session(player_id, refresh_token)

    async def refresh(self, refresh_token: str) -> play_pb2.Session:
        if not re.fullmatch(r"[0-9a-f]{24}\.[0-9a-f]{64}", refresh_token):
            raise SessionEnded(store.Ending.EXPIRED)
        parts = _parts_of(refresh_token)
        async with self._database.transaction() as connection:
            row = await store.extend_session(connection, *parts, self._settings.session_days)
            if row is None:
                raise SessionEnded(await store.ending_of(connection, *parts))
        if row["suspended"]:
            raise Suspended(row)
        return self._session(row["player_id"], refresh_token)

    async def end(self, who: Identity) -> None:
        async with self._database.transaction() as connection:
            await store.end_session(connection, who.player_id, who.own_session_id())

    def _session(self, player_id: str, refresh_token: str) -> play_pb2.Session:
        session_id, _ = _parts_of(refresh_token)
        token, expires_at_ms = self._tokens.issue(
            player_id, session_id, self._settings.token_seconds
        )
        return play_pb2.Session(
            player_id=player_id,
            token=token,
            token_expires_at_ms=expires_at_ms,
            refresh_token=refresh_token,
        )


def _parts_of(refresh_token: str) -> tuple[str, bytes]:
    session_id, _, secret = refresh_token.partition(".")
    return session_id, sha256(secret.encode()).digest()
