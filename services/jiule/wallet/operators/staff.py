"""Who the operators are: those of the settings file, and the stored ones."""

import secrets
from typing import Final

from jiule.runtime.errors import Conflict, Forbidden, NotFound
from jiule.runtime.postgres.database import Connection
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.operators import (
    STORED_PREFIX,
    hash_of,
    operator_with,
    operators_in,
    with_allowance,
)
from jiule.v1.staff_pb2 import Operator
from jiule.wallet import store

SIGNED_IN_PREFIX: Final = "sso:"
"""Begins the name of one who signs in with the company's provider. No other name has a colon."""


class Staff:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._in_file = {one.name: one for one in operators_in(settings)}

    async def holder_of(self, connection: Connection, token: str) -> Operator | None:
        """They may have been removed."""
        operator = operator_with(self._settings, token)
        operator = operator or await store.staff.with_hash(connection, hash_of(token))
        return operator and with_allowance(operator, self._settings)

    async def acting(self, connection: Connection, token: str) -> Operator:
        operator = await self.holder_of(connection, token)
        if operator is None or operator.state != "active":
            raise Forbidden("that is not an operator's token")
        return operator

    async def named(self, connection: Connection, name: str) -> Operator | None:
        """For finishing what they began, which outlives their token but not their removal."""
        if name in self._in_file:
            return self._in_file[name]
        stored = await store.staff.newest(connection, name)
        kept = (with_allowance(one, self._settings) for one in stored if one.state != "removed")
        return next(kept, None)

    async def everyone(self, connection: Connection) -> list[Operator]:
        stored = (one for one in await store.staff.newest(connection) if one.state != "removed")
        everyone = operators_in(self._settings)
        everyone += (with_allowance(one, self._settings) for one in stored)
        uses = await store.staff.last_uses(connection)
        for one in everyone:
            if one.name in uses:
                one.last_used_at_ms = uses[one.name]
        return sorted(everyone, key=lambda one: one.name)

    async def add(self, connection: Connection, token: str, new: Operator) -> str:
        """Returns the new operator's token."""
        adder = await self._administrator(connection, token)
        if new.name.startswith(SIGNED_IN_PREFIX):
            raise Conflict(
                f"only signing in gives a name that begins with {SIGNED_IN_PREFIX}",
                code="invalid_parameter",
                parameter="name",
            )
        for old in await self.everyone(connection):
            if old.name.lower() == new.name.lower() and old.state == "active":
                raise Conflict(
                    f"{old.name} is an operator: for a new token, remove them first",
                    code="operator_exists",
                )
        if (adder.ceiling or adder.daily_ceiling) and new.scope != "read":
            # Or they could pass it with other tokens.
            raise Forbidden(
                "an operator who has a ceiling can add only the read scope",
                code="may_add_only_readers",
            )
        new.added_by = adder.name
        await store.staff.remove(connection, new.name)
        await store.staff.forget_use(connection, new.name)
        return await _issue(connection, new)

    async def remove(self, connection: Connection, token: str, name: str) -> bool:
        """Says whether they had a token left."""
        await self._administrator(connection, token)
        stored = await store.staff.newest(connection, name)
        has_token = any(one.state != "removed" for one in stored)
        if name in self._in_file and not has_token:
            raise Conflict(
                f"{name} is in the settings file, and can be removed only there",
                code="operator_in_file",
            )
        if not stored:
            raise NotFound("there is no such operator", code="no_such_operator")
        await store.staff.remove(connection, name)
        return has_token

    async def admit(self, connection: Connection, sub: str, new: Operator) -> str:
        """Returns a session's token. A person keeps the name that they first signed in with."""
        await store.staff.take_turn(connection)
        if known := await store.staff.name_of(connection, sub):
            new.name = known
        elif await store.staff.newest(connection, new.name):
            new.name += f"#{hash_of(sub)[:8]}"
        return await _issue(connection, new, sub)

    async def _administrator(self, connection: Connection, token: str) -> Operator:
        await store.staff.take_turn(connection)
        if (operator := await self.acting(connection, token)).scope != "all":
            raise Forbidden("this credential may not change the staff", code="wrong_scope")
        return operator


async def _issue(connection: Connection, operator: Operator, sub: str | None = None) -> str:
    token = STORED_PREFIX + secrets.token_hex(32)
    await store.staff.add(connection, hash_of(token), operator, sub)
    return token
