"""Every operation of the operator API. The routes, OpenAPI and `jiule admin` all come from here."""

import re
from dataclasses import dataclass, replace
from typing import Final, Literal

from google.protobuf.message import Message

from jiule.rules.areas import MAX_COINS
from jiule.v1 import books_pb2, operator_pb2, play_pb2


@dataclass(frozen=True, slots=True)
class Parameter:
    """In the path if the path names it, and otherwise in a GET's query or a POST's JSON body."""

    name: str
    help: str
    kind: type[str] | type[int] | type[bool] = str
    required: bool = False
    least: int = 0
    most: int = 200
    """The bounds of a number, or of a string's length."""

    @property
    def key(self) -> str:
        return re.sub("_(.)", lambda match: match[1].upper(), self.name)

    def read(self, value: object) -> str | int | bool:
        """Raises ValueError with the cause."""
        if self.kind is bool and isinstance(value, bool):
            return value
        whole = self.kind is int and re.fullmatch("-?[0-9]{1,18}", str(value))
        if whole and self.least <= int(whole[0]) <= self.most:
            return int(whole[0])
        if self.kind is str and isinstance(value, str):
            fits = self.least <= len(value.strip()) and len(value) <= self.most
            if fits and not re.search("[\x00-\x1f\ud800-\udfff]", value):
                return value
        wanted = {
            bool: "true or false",
            int: f"a whole number from {self.least} to {self.most}",
            str: f"one line of {self.least} to {self.most} characters",
        }
        raise ValueError(f"{self.key} must be {wanted[self.kind]}")


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    method: Literal["GET", "POST"]
    path: str
    summary: str
    response: type[Message] | None
    """None for CSV."""
    parameters: tuple[Parameter, ...] = ()
    for_transfers: bool = False

    def __post_init__(self) -> None:
        if self.method == "POST" and _REASON not in self.parameters:
            raise ValueError(f"{self.name} is an action, so it must take _REASON")

    @property
    def scopes(self) -> list[str]:
        return ["all", *["read"] * (self.method == "GET"), *["transfers"] * self.for_transfers]

    def in_path(self, parameter: Parameter) -> bool:
        return f"{{{parameter.key}}}" in self.path


_HUGE: Final = 10**18 - 1
_PLAYER = Parameter("player_id", "The player's id.", required=True, least=1)
_TABLE = Parameter("table_id", "The table's id.", required=True, least=1)
_ROUND = Parameter("round", "The round's number.", int, True, 1, _HUGE)
_KEY = Parameter("key", "Yours to choose. A repeat with it moves nothing.", str, True, 1)
_REASON = Parameter("reason", "Why. It is kept in the log of actions.", str, True, 1, 500)
_LIMIT = Parameter("limit", "The most to list.", int, least=1, most=100)
_BY_CURSOR = Parameter("cursor", "The `cursor` of the page before."), _LIMIT
_BY_NUMBER = Parameter("before", "List those before this one.", int, most=_HUGE), _LIMIT
_DAYS = (
    Parameter("days", "How many days, counting today. 30 if absent.", int, least=1, most=366),
    Parameter("utc_offset_minutes", "Where days begin: 480 for China.", int, False, -720, 840),
)

OPERATIONS: Final = (
    Operation("overview", "GET", "/v1/overview", "Show every table and the last hour.",
              operator_pb2.Overview),
    Operation("players", "GET", "/v1/players", "Find players.", operator_pb2.ProfileList,
              (Parameter("query", "An id, a username, a JWT subject or the start of a name."),
               *_BY_CURSOR)),
    Operation("player", "GET", "/v1/players/{playerId}",
              "Show a player's balance, holds and forced exits.", operator_pb2.PlayerDetail,
              (_PLAYER,)),
    Operation("player-bets", "GET", "/v1/players/{playerId}/bets",
              "List a player's bets and refusals.", books_pb2.ListBetsResponse,
              (_PLAYER, *_BY_CURSOR)),
    Operation("player-results", "GET", "/v1/players/{playerId}/results",
              "List a player's results.", play_pb2.ResultList, (_PLAYER, *_BY_NUMBER)),
    Operation("player-entries", "GET", "/v1/players/{playerId}/entries",
              "List a player's ledger.", play_pb2.EntryList, (_PLAYER, *_BY_NUMBER)),
    Operation("suspend", "POST", "/v1/players/{playerId}/suspend",
              "Close a player's sockets and keep them out. Open bets settle as usual.",
              operator_pb2.Done, (_PLAYER, _REASON)),
    Operation("reinstate", "POST", "/v1/players/{playerId}/reinstate", "End a suspension.",
              operator_pb2.Done, (_PLAYER, _REASON)),
    Operation("erase", "POST", "/v1/players/{playerId}/erase",
              "Erase a player's name, password and sessions, for good. The books stay whole.",
              operator_pb2.Done, (_PLAYER, _REASON)),
    Operation("transfer", "POST", "/v1/transfers", "Credit or debit coins.",
              books_pb2.MakeTransferResponse,
              (_KEY, _REASON, replace(_PLAYER, required=False),
               Parameter("subject", "Instead of an id: the `sub` of your own player.", least=1),
               Parameter("amount", "Negative to debit.", int, False, -MAX_COINS, MAX_COINS),
               Parameter("take_all", "Instead of an amount: debit all that is available.", bool)),
              for_transfers=True),
    Operation("find-transfer", "GET", "/v1/transfers/{key}", "Look a transfer up by its key.",
              books_pb2.GetTransferResponse, (_KEY,), for_transfers=True),
    Operation("ledger", "GET", "/v1/ledger", "Read the whole ledger in order, skipping nothing.",
              books_pb2.ReadLedgerResponse, (_BY_CURSOR[0], replace(_LIMIT, most=1000)),
              for_transfers=True),
    Operation("rounds", "GET", "/v1/tables/{tableId}/rounds", "List a table's revealed rounds.",
              play_pb2.RoundList, (_TABLE, *_BY_NUMBER)),
    Operation("round", "GET", "/v1/tables/{tableId}/rounds/{round}",
              "Show a revealed round's cards and proof.", operator_pb2.RoundDetail,
              (_TABLE, _ROUND)),
    Operation("round-bets", "GET", "/v1/tables/{tableId}/rounds/{round}/bets",
              "List a round's bets and refusals.", books_pb2.ListBetsResponse,
              (_TABLE, _ROUND, *_BY_CURSOR)),
    Operation("round-results", "GET", "/v1/tables/{tableId}/rounds/{round}/results",
              "List a round's settlement.", books_pb2.ListRoundResultsResponse,
              (_TABLE, _ROUND, *_BY_CURSOR)),
    Operation("pause", "POST", "/v1/tables/{tableId}/pause", "Pause a table after its round.",
              operator_pb2.Done, (_TABLE, _REASON)),
    Operation("resume", "POST", "/v1/tables/{tableId}/resume", "Resume a table.",
              operator_pb2.Done, (_TABLE, _REASON)),
    Operation("notice", "POST", "/v1/tables/{tableId}/notice", "Post a notice at a table.",
              operator_pb2.Done,
              (_TABLE, _REASON, Parameter("text", "Empty takes the notice down.", required=True))),
    Operation("totals", "GET", "/v1/totals", "Show each room's daily totals.",
              books_pb2.GetTotalsResponse, _DAYS),
    Operation("actions", "GET", "/v1/actions", "List what operators have done, and why.",
              operator_pb2.OperatorActionList, _BY_NUMBER),
    Operation("export-totals", "GET", "/v1/exports/totals.csv", "Export the daily totals.",
              None, _DAYS),
    Operation("export-players", "GET", "/v1/exports/players.csv", "Export every player.", None),
    Operation("export-ledger", "GET", "/v1/exports/ledger.csv",
              "Export the ledger, or one player's.", None, (replace(_PLAYER, required=False),)),
)  # fmt: skip
