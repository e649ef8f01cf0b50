"""Signs up bots where players cannot sign themselves up, for a smoke test."""

from jiule.gateway.admin.credentials import Caller
from jiule.gateway.admin.parameters.base import Action
from jiule.gateway.identity.accounts import Accounts
from jiule.rules.players import PlayerKind
from jiule.v1.play_pb2 import Session


class Bots:
    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts

    async def add_bot(self, _: Caller, asked: Action) -> Session:
        """The session cannot be renewed, so it ends with its token."""
        session = await self._accounts.sign_up("check", PlayerKind.BOT, with_grant=False)
        session.ClearField("refresh_token")
        return session
