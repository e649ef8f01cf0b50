"""Who the operators are, and who else could hold their tokens."""

from dataclasses import replace
from typing import Final

from jiule.rules.powers import Power, may
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import Forbidden
from jiule.runtime.postgres.database import Connection
from jiule.runtime.settings.model import OperatorSettings, Settings
from jiule.runtime.settings.operators import LOCAL, hash_of, with_allowance
from jiule.v1.staff_pb2 import Operator
from jiule.wallet import store
from jiule.wallet.store.tokens import Token

LEFT: Final = " (left)"
"""Follows a name in `seen_by`, if they had left before the token was made."""

_SHOWN: Final = (
    *("name", "scope", "ceiling", "daily_ceiling", "source", "state", "added_by", "seen_by"),
    *("expires_at_ms", "replaced_at_ms"),
)
# A token that was rotated with a longer overlap than this is still somebody's to rotate.
_BRIEF_OVERLAP_MS: Final = 86_400_000


def listed_token(operator: OperatorSettings) -> Token:
    return Token(source="file", listed=True, **operator.model_dump())


class Staff:
    """For an operator of the settings file, the file has the last word on their powers."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.listed = {one.token_sha256: listed_token(one) for one in settings.operators}
        self.in_file = {one.name: one for one in self.listed.values()}

    def is_of_the_file(self, token: Token) -> bool:
        """`local` stands for the owner of a data folder, who has not left when the data moves."""
        return token.source == "file" and (token.name in self.in_file or token.name == LOCAL)

    async def token_of(self, connection: Connection, token: str) -> Token | None:
        """It may have ended."""
        stored = await store.tokens.with_hash(connection, digest := hash_of(token))
        if listed := token and self.listed.get(digest):
            listed = replace(listed, seen_by=stored.seen_by) if stored else listed
            if stored is None or stored.replaced_at_ms is None:
                return listed
            state = "active" if stored.state == "active" else "replaced"
            return replace(listed, state=state, replaced_at_ms=stored.replaced_at_ms)
        if stored is None or stored.listed:
            return None
        if stored.source == "file" and stored.name not in self.in_file:
            return replace(stored, state="removed")
        return self._with_files_powers(stored)

    async def active_token(self, connection: Connection, token: str) -> Token:
        found = await self.token_of(connection, token)
        if found is None or found.state != "active":
            raise Forbidden("that is not an operator's token")
        return found

    async def acting(self, connection: Connection, token: str) -> Operator:
        return self.to_wire(await self.active_token(connection, token))

    async def named(self, connection: Connection, name: str, at_ms: int) -> Operator | None:
        """Whoever had the name then, as they are now, unless they have been removed.

        It is for finishing what they began, which outlives their token.
        """
        newest = next(iter(await store.tokens.kept(connection, name)), self.in_file.get(name))
        if newest is None or newest.since_ms > at_ms:
            return None
        return self.to_wire(self._with_files_powers(newest))

    async def current(self, connection: Connection) -> dict[str, Token]:
        """The newest token of everybody who has not been removed, by name."""
        found: dict[str, Token] = {}
        for one in await store.tokens.kept(connection):
            is_stale = one.listed and one.token_sha256 not in self.listed
            if not is_stale and (one.source != "file" or one.name in self.in_file):
                found.setdefault(one.name, self._with_files_powers(one))
        return self.in_file | found

    async def everyone(self, connection: Connection) -> list[Operator]:
        current, uses = await self.current(connection), await store.staff.last_uses(connection)
        exposed: dict[str, set[str]] = {name: set() for name in current}
        for one in await store.tokens.kept(connection):
            ends_soon = one.replaced_at_ms and one.replaced_at_ms < now_ms() + _BRIEF_OVERLAP_MS
            if one.state == "active" and one.name in current and not ends_soon:
                exposed[one.name].update(leavers_who_saw(one, current))
        everyone = []
        for name, token in sorted(current.items()):
            everyone.append(operator := self.to_wire(token))
            operator.exposed_to.extend(sorted(exposed[name]))
            if name in uses:
                operator.last_used_at_ms = uses[name]
        return everyone

    async def one_who_could_be_both(
        self, connection: Connection, asker: str, asked_at_ms: int, approver: Token
    ) -> str | None:
        """Somebody who could have asked, and could also hold the approver's token.

        An operator of the file counts only if they asked. Every other token comes from one of
        them, so nobody could approve anything otherwise.
        """
        makers = {
            name
            for one in await store.tokens.kept(connection, asker)
            if one.replaced_at_ms is None or one.replaced_at_ms > asked_at_ms
            for name in one.seen_by
        }
        if approver.added_by in await store.tokens.names_of(connection, [asker]):
            return approver.added_by
        askers = await store.tokens.names_of(connection, {asker} | makers - {LOCAL, *self.in_file})
        return min(askers & {approver.name, *approver.seen_by}, default=None)

    def to_wire(self, token: Token) -> Operator:
        operator = Operator(**{name: getattr(token, name) for name in _SHOWN})
        return with_allowance(operator, self._settings)

    def _with_files_powers(self, token: Token) -> Token:
        if token.source != "file" or (own := self.in_file.get(token.name)) is None:
            return token
        return replace(token, scope=own.scope, ceiling=own.ceiling, daily_ceiling=own.daily_ceiling)


def leavers_who_saw(token: Token, current: dict[str, Token]) -> list[str]:
    """Those who could hold it, and may no longer run the staff."""

    def is_still_there(name: str) -> bool:
        maker = current.get(name)
        if maker is None or not may(maker, Power.ADMINISTER) or maker.since_ms > token.added_at_ms:
            return False
        return maker.state != "expired" or maker.source == "sign_in"

    gone = (name for name in token.seen_by if name != LOCAL and not is_still_there(name))
    return [name.removesuffix(LEFT) for name in gone]
