"""Gives operators tokens, replaces them, and takes them away."""

import secrets
from dataclasses import replace
from typing import Final

from jiule.books.rounds import database_ms
from jiule.rules.powers import Power, may
from jiule.runtime.codes import Code
from jiule.runtime.errors import Conflict, Forbidden, NotFound
from jiule.runtime.postgres.database import Connection
from jiule.runtime.rpc.wire import optional_field
from jiule.runtime.settings.operators import LOCAL, STORED_PREFIX, hash_of
from jiule.v1 import staff_pb2 as pb
from jiule.wallet import store
from jiule.wallet.operators.staff import LEFT, Staff, leavers_who_saw
from jiule.wallet.store.tokens import Token

SIGNED_IN_PREFIX: Final = "sso:"
"""Begins the name of one who signs in with the company's provider. No other name has a colon."""


async def add(connection: Connection, staff: Staff, request: pb.AddOperatorRequest) -> str:
    """Returns the new operator's token."""
    adder, asked = await _administrator(connection, staff, request.operator_token), request.operator
    if asked.name.startswith(SIGNED_IN_PREFIX):
        raise Conflict(
            f"only signing in gives a name that begins with {SIGNED_IN_PREFIX}",
            code=Code.INVALID_PARAMETER,
            parameter="name",
        )
    current = await staff.current(connection)
    for old in current.values():
        if old.name.lower() == asked.name.lower() and old.state != "expired":
            words = f"{old.name} is an operator: for a new token, use rotate-token"
            raise Conflict(words, code=Code.OPERATOR_EXISTS)
    limits = "ceiling", "daily_ceiling", "expires_at_ms"
    new = Token("", asked.name, "api", asked.scope, *(optional_field(asked, one) for one in limits))
    _check_ceiling(adder, new)
    kept = await store.tokens.kept(connection, with_parted=True)
    ended = [one for one in kept if one.name == new.name]
    if any(one.source == "file" for one in ended):
        # Whoever had the name has left the settings file, and now that is final.
        ended += _made_by_any({new.name}, kept)
    await store.tokens.remove(connection, ended)
    await store.staff.forget_use(connection, new.name)
    return await issue(connection, _made_by(adder, replace(new, added_by=adder.name), current))


async def rotate(
    connection: Connection, staff: Staff, request: pb.RotateTokenRequest
) -> tuple[str, int]:
    """Returns the new token, and when the old ones stop."""
    maker = await _administrator(connection, staff, request.operator_token)
    current = await staff.current(connection)
    if (old := current.get(request.name)) is None:
        raise NotFound("there is no such operator", code=Code.NO_SUCH_OPERATOR)
    if old.source == "sign_in":
        words = f"{old.name} signs in with the company's provider, and has no token to replace"
        raise Conflict(words, code=Code.HAS_NO_TOKEN)
    if old.source == "file" and may(old, Power.ADMINISTER) and maker.source != "file":
        words = f"{old.name} is in the settings file, and only one who is can replace their token"
        raise Forbidden(words, code=Code.OPERATOR_IN_FILE)
    if old.name != maker.name:
        _check_ceiling(maker, old)
    now_ms = await database_ms(connection)
    new = replace(old, listed=False, expires_at_ms=request.expires_at_ms or old.expires_at_ms)
    if new.expires_at_ms is not None and new.expires_at_ms <= now_ms:
        words = f"{old.name}'s token has expired, so say when the new one expires"
        raise Conflict(words, code=Code.IN_THE_PAST)
    ends_at_ms = now_ms + request.overlap_ms
    await store.tokens.replace(
        connection, await store.tokens.kept(connection, old.name), ends_at_ms
    )
    return await issue(connection, _made_by(maker, new, current)), ends_at_ms


async def remove(
    connection: Connection, staff: Staff, request: pb.RemoveOperatorRequest
) -> pb.RemoveOperatorResponse:
    await _administrator(connection, staff, request.operator_token)
    names = await store.tokens.names_of(connection, [request.name])
    kept = await store.tokens.kept(connection, with_parted=True)
    own = [one for one in kept if one.name in names and not staff.is_of_the_file(one)]
    if request.name in staff.in_file and all(one.name != request.name for one in own):
        words = f"{request.name} is in the settings file, and can be removed only there"
        if request.name == LOCAL:
            words = f"{LOCAL} is whoever has the data folder. To end its token, use rotate-token"
        raise Conflict(words, code=Code.OPERATOR_IN_FILE)
    is_a_maker = any(request.name in one.seen_by for one in kept)
    if not (is_a_maker or await store.tokens.was_used(connection, request.name)):
        raise NotFound("there is no such operator", code=Code.NO_SUCH_OPERATOR)
    if strangers := set(request.keep) - {one.name for one in kept}:
        raise NotFound(f"there is no operator {min(strangers)} to keep", code=Code.NO_SUCH_OPERATOR)
    made = _made_by_any(names - staff.in_file.keys(), kept)
    ended = own + [one for one in made if one.name not in request.keep]
    await store.tokens.remove(connection, ended)
    if any(one.source == "file" for one in own):
        await store.tokens.set_parted(connection, made, False)
    stopped = {one.name for one in ended}
    everyone = await staff.everyone(connection)
    return pb.RemoveOperatorResponse(
        repeated=not stopped or None,
        also_removed=sorted(stopped - {request.name, *(one.name for one in everyone)}),
        to_rotate=[one.name for one in everyone if names & set(one.exposed_to)],
    )


async def admit(connection: Connection, session: Token) -> str:
    """Returns the session's token. A `sub` keeps the name that it first signed in with."""
    sub = session.sub
    assert sub is not None
    await store.tokens.lock_to_change(connection)
    if last := await store.tokens.newest_session(connection, sub):
        known_as = sorted({*session.known_as, *last.known_as})
        session = replace(session, name=last.name, known_as=known_as)
    elif await store.tokens.was_used(connection, session.name):
        # It may be somebody else who claims that address, so the log tells them apart.
        session = replace(session, name=f"{session.name}#{hash_of(sub)[:8]}")
    earlier = await store.tokens.kept(connection, session.name)
    outdated = [one for one in earlier if _powers_of(one) != _powers_of(session)]
    await store.tokens.replace(connection, outdated, 0)
    return await issue(connection, session)


async def turn_away(connection: Connection, sub: str) -> None:
    """The provider has them in no group. It may be wrong, so the tokens that they made stay."""
    await store.tokens.lock_to_change(connection)
    if last := await store.tokens.newest_session(connection, sub):
        await store.tokens.remove(connection, await store.tokens.kept(connection, last.name))


async def follow_file(connection: Connection, staff: Staff) -> set[str]:
    """Stops whoever has left the settings file. Says which other operators stop with them.

    The file may be the wrong one, so the tokens work again if they come back with the same one.
    """
    await store.tokens.lock_to_change(connection)
    known = await store.tokens.kept(connection, with_parted=True)
    for name, listed in staff.in_file.items():
        own = [one for one in known if one.name == name and one.source == "file"]
        if not own or listed.token_sha256 in (one.token_sha256 for one in own):
            continue
        if all(one.state == "removed" for one in own):
            await store.tokens.remove(connection, own + _made_by_any({name}, known))
        else:
            # A new hash in the file is the way back for one who has lost a rotated token.
            await store.tokens.replace(connection, [one for one in own if not one.listed], 0)
    await store.tokens.set_parted(connection, known, False)
    seen_by = {one.token_sha256: one.seen_by for one in known}
    for digest, listed in staff.listed.items():
        await _save(connection, replace(listed, seen_by=seen_by.get(digest, [])))
    known = await store.tokens.kept(connection)
    gone = [one for one in known if one.source == "file" and not staff.is_of_the_file(one)]
    reduced = {name for name, one in staff.in_file.items() if not may(one, Power.ADMINISTER)}
    made = _made_by_any({one.name for one in gone} | reduced, known)
    await store.tokens.set_parted(connection, gone + made, True)
    return {one.name for one in made if one.state == "active"}


async def issue(connection: Connection, new: Token) -> str:
    token = STORED_PREFIX + secrets.token_hex(32)
    await _save(connection, replace(new, token_sha256=hash_of(token)))
    return token


async def _save(connection: Connection, token: Token) -> None:
    known_as = token.known_as or [token.name.lower()] * ("@" in token.name)
    since_ms = await store.tokens.since_ms(connection, token.name)
    await store.tokens.save(connection, replace(token, known_as=known_as, since_ms=since_ms))


async def _administrator(connection: Connection, staff: Staff, token: str) -> Token:
    # So that two who remove each other at once do not both succeed, nor two add one name.
    await store.tokens.lock_to_change(connection)
    if not may(found := await staff.active_token(connection, token), Power.ADMINISTER):
        raise Forbidden("this credential may not change the staff", code=Code.WRONG_SCOPE)
    return found


def _check_ceiling(maker: Token, new: Token) -> None:
    if (maker.ceiling or maker.daily_ceiling) and may(new, Power.CREDIT):
        # Or they could pass it with other tokens.
        words = "an operator who has a ceiling can make tokens only for the read scope"
        raise Forbidden(words, code=Code.MAY_ADD_ONLY_READERS)


def _made_by(maker: Token, new: Token, current: dict[str, Token]) -> Token:
    """Whoever could hold the maker's token could hold this one. An `all` one ends with it."""
    seen_by = {maker.name, *maker.seen_by} - {new.name}
    # Or giving a leaver's name to somebody else would make it seem that they had not left.
    seen_by |= {name + LEFT for name in leavers_who_saw(maker, current)}
    ends = [new.expires_at_ms]
    if may(new, Power.ADMINISTER) and maker.source != "sign_in":
        ends.append(maker.expires_at_ms)
    return replace(
        new, seen_by=sorted(seen_by), expires_at_ms=min(filter(None, ends), default=None)
    )


def _made_by_any(leavers: set[str], tokens: list[Token]) -> list[Token]:
    """The `all` tokens with which they could come back, and the older ones that those replaced."""
    tokens = [one for one in tokens if not one.listed]
    made = [one for one in tokens if may(one, Power.ADMINISTER) and leavers & set(one.seen_by)]
    lose_all = {one.name for one in made if one.replaced_at_ms is None}
    return [one for one in tokens if one in made or one.name in lose_all]


def _powers_of(token: Token) -> tuple[str, int | None, int | None]:
    return token.scope, token.ceiling, token.daily_ceiling
