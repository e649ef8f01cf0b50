"""Checks an operator's credential and parameters, logs each action, and calls its handler."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from aiohttp import web

from jiule.gateway.admin import openapi, sheets, store
from jiule.gateway.admin.exports import Exports
from jiule.gateway.admin.handlers import Caller
from jiule.gateway.admin.operations import OPERATIONS, Operation
from jiule.gateway.admin.parameters import Parameters, SubjectAction, Transfer
from jiule.gateway.identity.subjects import Subjects
from jiule.gateway.web.bodies import Body, respond
from jiule.gateway.web.page import Page
from jiule.gateway.web.parameters import bearer_of
from jiule.gateway.web.problems import Problem, as_problems
from jiule.runtime.errors import Conflict, Forbidden, NotFound, Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.service import Service
from jiule.runtime.settings.operators import operator_with
from jiule.v1 import operator_pb2


def admin_app(
    service: Service,
    database: Database,
    subjects: Subjects,
    handlers: Sequence[object],
    exports: Exports,
) -> web.Application:
    """One of `handlers` has a method with each operation's name, unless it is an export."""

    def caller_of(request: web.Request) -> Caller:
        token = bearer_of(request)
        if operator := operator_with(service.settings, token):
            return Caller(operator, token)
        raise Problem(401, "that is not an operator's token")

    async def serve(operation: Operation, request: web.Request) -> web.StreamResponse:
        caller = caller_of(request)
        if caller.operator.scope not in operation.scopes:
            raise Forbidden(f"the {caller.operator.scope} scope does not allow this")
        given: dict[str, Any] = dict(request.query)
        if operation.method == "POST":
            given = (await Body.of(request, service.settings.limits)).fields
        try:
            asked = operation.parameters.read({**given, **request.match_info})
        except ValueError as error:
            raise Problem(422, str(error)) from None
        asked = await _with_player_id(asked, subjects)
        if operation.response is None:
            service.log.info("export", operator=caller.operator.name, export=operation.name)
            what, extension = operation.path.rpartition("/")[2].split(".")
            return await sheets.send(request, getattr(exports, what)(asked), extension)
        name = operation.name.replace("-", "_")
        handle = next(getattr(one, name) for one in handlers if hasattr(one, name))
        if operation.method == "GET":
            return respond(await handle(caller, asked))
        # Logged before it is tried, so that no action can escape the log.
        action = _action(operation, caller, asked)
        async with database.transaction() as connection:
            action.id = await store.begin_action(connection, action)
        try:
            response = respond(await handle(caller, asked))
            action.outcome = "done"
        except (Problem, Conflict, Forbidden, NotFound) as error:
            action.outcome = f"refused: {error.detail if isinstance(error, Problem) else error}"
            raise
        finally:
            await finish(action)
        return response

    async def finish(action: operator_pb2.OperatorAction) -> None:
        keys = "operator", "action", "subject", "reason", "outcome"
        service.log.info("operator action", **{key: getattr(action, key) for key in keys})
        with suppress(Unavailable):
            async with database.transaction() as connection:
                await store.end_action(connection, action.id, action.outcome)

    async def describe(request: web.Request) -> web.Response:
        caller_of(request)
        return respond(openapi.document())

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers.setdefault("Cache-Control", "no-store")

    app = web.Application(
        middlewares=[as_problems(service.log)], client_max_size=service.settings.limits.body_bytes
    )
    app.on_response_prepare.append(add_headers)
    app.add_routes(web.route(one.method, one.path, partial(serve, one)) for one in OPERATIONS)
    # The console's files hold no data, and its first screen asks for a token.
    app.add_routes([web.get("/v1/openapi.json", describe), *Page("console", []).routes()])
    return app


async def _with_player_id(asked: Parameters, subjects: Subjects) -> Parameters:
    """Gives the player's real id, however the operator named them."""
    if isinstance(asked, SubjectAction):
        return asked.of_player(await subjects.enter(asked.subject))
    if isinstance(asked, Transfer) and asked.subject:
        return asked.model_copy(update={"player_id": await subjects.enter(asked.subject)})
    if player_id := getattr(asked, "player_id", ""):
        return asked.model_copy(update={"player_id": await subjects.player_named(player_id)})
    return asked


def _action(operation: Operation, caller: Caller, asked: Parameters) -> operator_pb2.OperatorAction:
    """A JWT's subject could be an address, so the player's id is kept in its place."""
    arguments = asked.model_dump(exclude_unset=True)
    reason, detail = arguments.pop("reason"), {}
    subject = getattr(asked, "player_id", "")
    for name, value in arguments.items():
        if name in ("player_id", "table_id"):
            subject = value
        elif name != "subject":
            detail[name] = value
    return operator_pb2.OperatorAction(
        operator=caller.operator.name,
        action=operation.name,
        subject=subject,
        detail=json.dumps(detail, ensure_ascii=False) if detail else "",
        reason=reason,
    )
