"""Writes down what operators do, what they are refused, and what they export."""

import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Final

from google.protobuf.message import Message

from jiule.gateway.admin import store
from jiule.gateway.admin.parameters.base import Parameters
from jiule.gateway.rates import Rates
from jiule.gateway.web.problems import Problem
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.logs import Log
from jiule.v1.operator_pb2 import OperatorAction

_SUBJECTS: Final = "player_id", "table_id", "room_id", "name"
# A console that is left open with a dead token must not fill the log, and nor may a stranger.
_TURNED_AWAY_PER_MINUTE: Final = 60


class ActionLog:
    def __init__(self, database: Database, log: Log) -> None:
        self._database = database
        self._log = log
        self._turned_away = Rates.per_minute(_TURNED_AWAY_PER_MINUTE)

    @asynccontextmanager
    async def attempt(
        self, name: str, in_path: Mapping[str, str], *, is_action: bool
    ) -> AsyncIterator[OperatorAction]:
        """A look is written down only if it was begun, or if the credential did not allow it."""
        action = OperatorAction(action=name, subject=_storable(next(iter(in_path.values()), "")))
        try:
            yield action
        except Exception as error:
            if (problem := Problem.of(error)) is None or problem.status >= 500:
                raise
            action.outcome = _storable(f"refused: {problem.detail}")
            action.problem = json.dumps(problem.members)
            if not action.id and (problem.status == 401 or not is_action):
                turned_away = problem.status in (401, 403)
                if not turned_away or self._turned_away.take(action.operator):
                    action.outcome = ""
            raise
        finally:
            if action.id or action.outcome:
                await self.end(action)

    async def begin(self, action: OperatorAction) -> None:
        """Before it is tried, so that no action can escape the log."""
        async with self._database.transaction() as connection:
            action.id = await store.actions.add(connection, action)

    async def end(self, action: OperatorAction) -> None:
        keys = "operator", "action", "subject", "reason", "outcome"
        self._log.info("operator action", **{key: getattr(action, key) for key in keys})
        with suppress(Unavailable):
            async with self._database.transaction() as connection:
                await (store.actions.end if action.id else store.actions.add)(connection, action)


def describe(action: OperatorAction, asked: Parameters) -> None:
    """A JWT's subject could be an address, so the player's id is kept in its place."""
    detail = asked.model_dump(exclude_unset=True, exclude={"reason", *_SUBJECTS, *asked.personal})
    action.detail = json.dumps(detail, ensure_ascii=False) if detail else ""
    action.reason = getattr(asked, "reason", "")
    action.subject = next(filter(None, (getattr(asked, name, "") for name in _SUBJECTS)), "")


def note_answer(action: OperatorAction, answer: Message) -> None:
    action.outcome = "waiting" if is_waiting(answer) else "done"
    if getattr(answer, "repeated", False):
        action.outcome = "repeated"
    action.subject = action.subject or getattr(answer, "player_id", "")
    if approval := getattr(answer, "approval", None):
        action.subject = approval.player_id or action.subject
        if action.action in ("approve", "reject"):
            decided = {"id": approval.id, "amount": approval.amount, "asked_by": approval.operator}
            action.detail = json.dumps(decided)


def is_waiting(answer: Message) -> bool:
    return hasattr(answer, "approval") and answer.approval.state == "waiting"


def _storable(text: str) -> str:
    return "".join(one if one.isprintable() else "\ufffd" for one in text[:500])
