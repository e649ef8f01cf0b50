"""Signing up, in and out, and telling who holds a token."""

import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Final

import asyncpg
from cachetools import TTLCache

from jiule.gateway.identity import password_links, store
from jiule.gateway.identity.names import clean_name, clean_username, default_name
from jiule.gateway.identity.passwords import Passwords
from jiule.gateway.identity.subjects import Subjects, storable
from jiule.gateway.identity.tokens import BadToken, Claims, Tokens
from jiule.gateway.peers import Peers
from jiule.rules.players import PlayerKind
from jiule.rules.refusals import Refusal
from jiule.runtime.errors import Conflict, Explained, Forbidden, Unavailable
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.batches import Batches
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.wire import player_to_wire
from jiule.v1 import game_pb2, play_pb2, wallet_pb2

AVATARS: Final = 12

_CAUSES_A_MINUTE: Final = 20


class Suspended(Forbidden, Explained):
    def __init__(self, player: asyncpg.Record) -> None:
        message, until_ms = player["suspension_message"], player["suspended_until_ms"]
        details = {"reason": "suspended", "message": message, "untilMs": until_ms}
        words = " ".join(filter(None, (Refusal.SUSPENDED.value, message)))
        super().__init__(words, **{key: str(one) for key, one in details.items() if one})


class SessionEnded(BadToken):
    def __init__(self, reason: store.Ending) -> None:
        super().__init__("The session has ended.")
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Identity:
    claims: Claims
    name: str
    username: str | None
    avatar: int | None
    alias: str | None

    @property
    def player_id(self) -> str:
        return self.claims.player_id

    def to_wire(self) -> game_pb2.Player:
        """As the player sees themselves."""
        player = game_pb2.Player(name=self.name, avatar=self.avatar)
        if self.alias:
            player.anonymous, player.alias = True, self.alias
        player.MergeFrom(player_to_wire(self.player_id) or game_pb2.Player())
        return player


class Accounts:
    """Methods raise ValueError for a name, username or password that will not do."""

    def __init__(self, service: Service, database: Database, peers: Peers) -> None:
        self._settings = service.settings.accounts
        self._log = service.log
        self._database = database
        self._peers = peers
        self._tokens = Tokens(
            service.secrets.keys("JIULE_TOKEN_KEYS"), self._settings.external, self._report
        )
        self._reported: TTLCache[str, bool] = TTLCache(_CAUSES_A_MINUTE, 60)
        self.subjects = Subjects(service, database, peers)
        self._passwords = Passwords()
        service.stack.callback(self._passwords.close)
        self._lookups: Batches[None, Claims, asyncpg.Record] = Batches(
            self._look_up,
            service.lifetime.spawn,
            batch_size=100,
            queue_size=20_000,
            rest_seconds=0.02,
        )

    def _report(self, cause: str) -> None:
        """Each cause once a minute, since anybody can send a bad token."""
        if cause not in self._reported and len(self._reported) < _CAUSES_A_MINUTE:
            self._reported[cause] = True
            self._log.warning("token check failed", cause=cause)

    async def identify(self, token: str) -> Identity:
        """Raises BadToken, Suspended or Unavailable."""
        claims = await self._tokens.read(token)
        if claims.subject:
            player_id = await self.subjects.enter(claims.subject, visiting=True)
            claims = replace(claims, player_id=player_id)
        return await self.check(claims)

    async def check(self, claims: Claims) -> Identity:
        row = await self._lookups.ask(None, claims)
        if row is None:
            raise Unavailable("players cannot be looked up")
        if row["suspended"]:
            raise Suspended(row)
        if not row["live"] or row["erased"]:
            raise BadToken("The session has ended.")
        name, username = row["name"], row["username"]
        if claims.session_id is None:
            stored_name = name if row["visited"] else None
            name, username = (
                await self._admit_external(claims, stored_name, row["barred_names"] or ()),
                None,
            )
        return Identity(claims, name, username, row["avatar"], row["alias"])

    async def sign_up(
        self,
        name: str | None,
        kind: PlayerKind,
        login: tuple[str, str] | None = None,
        *,
        with_grant: bool = True,
    ) -> play_pb2.Session:
        player_id = kind + secrets.token_hex(12)
        name = default_name(player_id) if name is None else clean_name(name, player_id)
        if login:
            login = clean_username(login[0]), await self._passwords.hash(login[1])
            async with self._database.transaction(snapshot=True) as connection:
                if await store.by_username(connection, login[0]):
                    raise Conflict("that username is taken")
        # The account comes first, so that every player who exists has one.
        await self._open_account(player_id, with_grant)
        async with self._database.transaction() as connection:
            await store.add_player(connection, player_id, name)
            if login:
                await _set_password(connection, player_id, *login)
            return await self._start_session(connection, player_id)

    async def sign_in(self, username: str, password: str) -> play_pb2.Session:
        async with self._database.transaction(snapshot=True) as connection:
            row = await store.by_username(connection, username)
        matches = await self._passwords.matches(row["password_hash"] if row else None, password)
        if row is None or not matches:
            raise BadToken("The username or the password is wrong.")
        if row["suspended"]:
            raise Suspended(row)
        async with self._database.transaction() as connection:
            return await self._start_session(connection, row["id"])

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

    async def sign_out(self, who: Identity) -> None:
        async with self._database.transaction() as connection:
            await store.end_session(connection, who.player_id, _own_session(who))

    async def rename(self, who: Identity, name: str) -> None:
        _own_session(who)
        name = clean_name(name, who.player_id)
        async with self._database.transaction() as connection:
            _unless_barred(name, await store.barred_names(connection, who.player_id))
            await store.add_player(connection, who.player_id, name)
            await store.note_change(connection, who.player_id)

    async def set_looks(self, who: Identity, avatar: int | None, anonymous: bool | None) -> None:
        if avatar is not None and not 0 <= avatar < AVATARS:
            raise ValueError(f"avatar must be from 0 to {AVATARS - 1}")
        async with self._database.transaction() as connection:
            await store.set_looks(connection, who.player_id, avatar, anonymous)

    async def set_password(self, who: Identity, username: str, password: str, current: str) -> None:
        """Gives a guest a password, or changes one. Either way, other sessions end.

        A request whose reply was lost can be sent again: asking for what is already so succeeds.
        """
        session_id = _own_session(who)
        if who.username:
            async with self._database.transaction(snapshot=True) as connection:
                row = await store.by_username(connection, who.username)
            stored = row["password_hash"] if row else None
            if not await self._passwords.matches(stored, current):
                same_name = not username or clean_username(username) == who.username
                if same_name and await self._passwords.matches(stored, password):
                    return
                raise Forbidden("the current password is wrong")
        login = who.username or clean_username(username), await self._passwords.hash(password)
        async with self._database.transaction() as connection:
            await _set_password(connection, who.player_id, *login)
            await store.end_other_sessions(
                connection, who.player_id, session_id, store.Ending.PASSWORD_CHANGED
            )

    async def holder_of_link(self, secret: str) -> play_pb2.Me:
        async with self._database.statements() as connection:
            row = await password_links.player_of(connection, secret)
        if row["used"]:
            raise password_links.LinkEnded
        return play_pb2.Me(
            player=game_pb2.Player(player_id=row["id"], name=row["name"]), username=row["username"]
        )

    async def sign_in_by_link(self, secret: str, username: str, password: str) -> play_pb2.Session:
        """Sets the password, and ends every other session. A guest chooses a username too.

        A request whose reply was lost can be sent again, since it has the password.
        """
        async with self._database.statements() as connection:
            row = await password_links.player_of(connection, secret)
        if row["used"] and not await self._passwords.matches(row["password_hash"], password):
            raise password_links.LinkEnded
        if row["suspended"]:
            raise Suspended(row)
        login = row["username"] or clean_username(username), await self._passwords.hash(password)
        async with self._database.transaction() as connection:
            if not row["used"]:
                await password_links.use(connection, row["id"], secret)
                await _set_password(connection, row["id"], *login)
                ending = store.Ending.PASSWORD_CHANGED
                await store.end_other_sessions(connection, row["id"], None, ending)
            return await self._start_session(connection, row["id"])

    async def _admit_external(
        self, claims: Claims, stored_name: str | None, barred_names: Collection[str]
    ) -> str:
        name = default_name(claims.player_id)
        try:
            name = _unless_barred(clean_name(claims.name or name, claims.player_id), barred_names)
        except ValueError as error:
            # The player did not choose it here, so it is no reason to keep them out.
            if name != stored_name:
                self._log.warning("name not used", player_id=claims.player_id, cause=str(error))
        if stored_name is None:
            external = self._settings.external
            with_grant = bool(external and external.starting_grant)
            await self._open_account(claims.player_id, with_grant, storable(claims.subject))
        if name != stored_name:
            async with self._database.transaction() as connection:
                await store.add_player(connection, claims.player_id, name)
        return name

    async def _open_account(self, player_id: str, with_grant: bool, subject: str = "") -> None:
        request = wallet_pb2.OpenAccountRequest(
            player_id=player_id, with_grant=with_grant, subject=subject
        )
        await call(self._peers.wallet.OpenAccount, request)

    async def _start_session(self, connection: Connection, player_id: str) -> play_pb2.Session:
        refresh_token = f"{secrets.token_hex(12)}.{secrets.token_hex(32)}"
        session_id, digest = _parts_of(refresh_token)
        days = self._settings.session_days
        await store.add_session(connection, session_id, player_id, digest, days)
        return self._session(player_id, refresh_token)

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

    async def _look_up(self, _: None, asked: list[Claims]) -> list[asyncpg.Record]:
        async with self._database.transaction(snapshot=True) as connection:
            return await store.standing(connection, [(c.player_id, c.session_id) for c in asked])


def _parts_of(refresh_token: str) -> tuple[str, bytes]:
    session_id, _, secret = refresh_token.partition(".")
    return session_id, sha256(secret.encode()).digest()


def _unless_barred(name: str, barred_names: Collection[str]) -> str:
    if name.casefold() in map(str.casefold, barred_names):
        raise ValueError("the operator has barred that name")
    return name


def _own_session(who: Identity) -> str:
    if who.claims.session_id is None:
        raise Forbidden("this account belongs to the site that signed you in")
    return who.claims.session_id


async def _set_password(connection: Connection, player_id: str, username: str, hashed: str) -> None:
    try:
        await store.set_password(connection, player_id, username, hashed)
    except asyncpg.UniqueViolationError:
        raise Conflict("that username is taken") from None
