"""Checks an operator's credential and parameters, logs each action, and calls its handler."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

from aiohttp import web

from jiule.gateway.admin import openapi, store
from jiule.gateway.admin.exports import Exports, stream
from jiule.gateway.admin.handlers import Caller, Handlers
from jiule.gateway.admin.operations import OPERATIONS, Operation
from jiule.gateway.admin.parameters import Parameters
from jiule.gateway.web.bodies import Body, respond
from jiule.gateway.web.page import Page
from jiule.gateway.web.parameters import bearer_of
from jiule.gateway.web.problems import Problem, as_problems
from jiule.rules.players import external_id
from jiule.runtime.errors import Conflict, Forbidden, NotFound, Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.service import Service
from jiule.runtime.settings.operators import operator_with
from jiule.v1 import operator_pb2


def admin_app(
    service: Service, database: Database, handlers: Handlers, exports: Exports
) -> web.Application:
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
        method = operation.name.replace("-", "_")
        if operation.response is None:
            service.log.info("export", operator=caller.operator.name, export=operation.name)
            return await stream(request, getattr(exports, method)(asked))
        if operation.method == "GET":
            return respond(await getattr(handlers, method)(caller, asked))
        # Logged before it is tried, so that no action can escape the log.
        action = _action(operation, caller, asked)
        async with database.transaction() as connection:
            action.id = await store.begin_action(connection, action)
        try:
            response = respond(await getattr(handlers, method)(caller, asked))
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


def _action(operation: Operation, caller: Caller, asked: Parameters) -> operator_pb2.OperatorAction:
    """A JWT's subject could be an address, so the player's id is kept in its place."""
    arguments = asked.model_dump(exclude_unset=True)
    reason, detail = arguments.pop("reason"), {}
    subject = external_id(arguments["subject"]) if "subject" in arguments else ""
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
