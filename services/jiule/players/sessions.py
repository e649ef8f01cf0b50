"""Starts, renews and ends the sessions of the server's own accounts."""

import re
import secrets
from hashlib import sha256
from typing import Final

import asyncpg

from jiule.players import store
from jiule.players.tokens import BadToken, Tokens
from jiule.rules.refusals import Refusal
from jiule.runtime.errors import Forbidden
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.settings.model import AccountSettings
from jiule.v1 import play_pb2

_REFRESH_TOKEN: Final = re.compile(r"[0-9a-f]{24}\.[0-9a-f]{64}")


class Suspended(Forbidden):
    def __init__(self, player: asyncpg.Record) -> None:
        message, until_ms = player["suspension_message"], player["suspended_until_ms"]
        super().__init__(" ".join(filter(None, (Refusal.SUSPENDED.value, message))))
        details = {"reason": "suspended", "message": message, "untilMs": until_ms}
        self.details = {key: str(one) for key, one in details.items() if one}


class SessionEnded(BadToken):
    def __init__(self, reason: store.Ending) -> None:
        super().__init__("The session has ended.")
        self.reason = self.details["reason"] = reason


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
        if not _REFRESH_TOKEN.fullmatch(refresh_token):
            raise SessionEnded(store.Ending.EXPIRED)
        parts = _parts_of(refresh_token)
        async with self._database.transaction() as connection:
            row = await store.extend_session(connection, *parts, self._settings.session_days)
            if row is None:
                raise SessionEnded(await store.ending_of(connection, *parts))
        if row["suspended"]:
            raise Suspended(row)
        return self._session(row["player_id"], refresh_token)

    async def end(self, token: str, *, everywhere: bool) -> None:
        """It takes a refresh token too, since a suspended player's other one is not renewed."""
        if _REFRESH_TOKEN.fullmatch(token):
            session_id, digest = _parts_of(token)
        else:
            session_id, digest = (await self._tokens.read(token)).own_session_id(), None
        async with self._database.transaction() as connection:
            if (player_id := await store.owner_of_session(connection, session_id, digest)) is None:
                raise BadToken("The session has ended.")
            if everywhere:
                await store.end_other_sessions(connection, player_id, None, store.Ending.SIGNED_OUT)
            else:
                await store.end_session(connection, player_id, session_id)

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
