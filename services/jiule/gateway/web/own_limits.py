"""The routes by which players set limits on their own play."""

from typing import Final

from aiohttp import web

from jiule.gateway.identity.identities import Identities
from jiule.players import store
from jiule.rules.areas import MAX_COINS
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.runtime.settings.model import Settings
from jiule.runtime.web.bodies import Body, respond
from jiule.runtime.web.parameters import bearer_of
from jiule.runtime.web.problems import Problem
from jiule.v1 import wallet_pb2

_FIELDS: Final = {
    "lossLimit": ("loss_limit", MAX_COINS),
    "breakMinutes": ("break_minutes", 5 * 366 * 1440),
    "reminderMinutes": ("reminder_minutes", 1440),
}


class LimitRoutes:
    def __init__(
        self, settings: Settings, identities: Identities, peers: Peers, database: Database
    ) -> None:
        self._database = database
        self._limits = settings.limits
        self._identities = identities
        self._wallet = peers.wallet

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/v1/me/limits", self.serve), web.put("/v1/me/limits", self.serve)]

    async def serve(self, request: web.Request) -> web.Response:
        who = await self._identities.identify(bearer_of(request))
        asked = wallet_pb2.SetLimitsRequest(player_id=who.player_id)
        if request.method == "PUT":
            fields = (await Body.of(request, self._limits)).fields
            if not fields or fields.keys() - _FIELDS.keys():
                raise Problem(422, f"give one or more of {', '.join(_FIELDS)}, and nothing else")
            for key, value in fields.items():
                name, most = _FIELDS[key]
                setattr(asked, name, _number(key, value, most))
        limits = (await call(self._wallet.SetLimits, asked)).limits
        if request.method == "PUT":
            async with self._database.statements() as connection:
                await store.note_change(connection, who.player_id, is_private=True)
        return respond(limits)


def _number(key: str, value: object, most: int) -> int:
    """0 stands for none. A number may come as text, as it does in the answer."""
    if value is None:
        return 0
    text = str(value) if isinstance(value, str | int) else ""
    if not (text.isascii() and text.isdigit() and len(text) < 20 and 1 <= int(text) <= most):
        raise Problem(422, f"{key} must be a whole number from 1 to {most}, or null for none")
    return int(text)
