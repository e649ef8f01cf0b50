"""Every operation of the operator API. The routes, OpenAPI and `jiule admin` all come from here."""

from dataclasses import dataclass
from typing import Final, Literal

from google.protobuf.message import Message

from jiule.gateway.admin import parameters as takes
from jiule.v1 import books_pb2, operator_pb2, play_pb2


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    method: Literal["GET", "POST"]
    path: str
    summary: str
    parameters: type[takes.Parameters]
    response: type[Message] | None
    """None for a file."""
    for_transfers: bool = False

    def __post_init__(self) -> None:
        if self.method == "POST" and not issubclass(self.parameters, takes.Action):
            raise ValueError(f"{self.name} needs a reason, so its parameters must be an Action")

    @property
    def scopes(self) -> list[str]:
        return ["all", *["read"] * (self.method == "GET"), *["transfers"] * self.for_transfers]

    def in_path(self, key: str | None) -> bool:
        return f"{{{key}}}" in self.path


OPERATIONS: Final = (
    Operation("overview", "GET", "/v1/overview", "Show every table and the last hour.",
              takes.Parameters, operator_pb2.Overview),
    Operation("players", "GET", "/v1/players", "Find players.",
              takes.PlayerSearch, operator_pb2.ProfileList),
    Operation("player", "GET", "/v1/players/{playerId}",
              "Show a player's balance, holds, and the rounds that they ran away from.",
              takes.OnePlayer, operator_pb2.PlayerDetail),
    Operation("player-bets", "GET", "/v1/players/{playerId}/bets",
              "List a player's bets and refusals.", takes.PlayersBets, books_pb2.ListBetsResponse),
    Operation("player-results", "GET", "/v1/players/{playerId}/results",
              "List a player's results.", takes.PlayersHistory, play_pb2.ResultList),
    Operation("player-entries", "GET", "/v1/players/{playerId}/entries",
              "List a player's ledger.", takes.PlayersHistory, play_pb2.EntryList),
    Operation("suspend", "POST", "/v1/players/{playerId}/suspend",
              "Close a player's sockets and keep them out. Open bets settle as usual.",
              takes.Suspension, operator_pb2.Done),
    Operation("reinstate", "POST", "/v1/players/{playerId}/reinstate", "End a suspension.",
              takes.PlayerAction, operator_pb2.Done),
    Operation("erase", "POST", "/v1/players/{playerId}/erase",
              "Erase a player's name, password and sessions, for good. The books stay whole.",
              takes.PlayerAction, operator_pb2.Done),
    Operation("suspend-subject", "POST", "/v1/subjects/suspend",
              "Suspend one of your own players, who need not have visited.",
              takes.SubjectsSuspension, operator_pb2.Done),
    Operation("reinstate-subject", "POST", "/v1/subjects/reinstate",
              "End the suspension of one of your own players.",
              takes.SubjectAction, operator_pb2.Done),
    Operation("erase-subject", "POST", "/v1/subjects/erase", "Erase one of your own players.",
              takes.SubjectAction, operator_pb2.Done),
    Operation("balance", "GET", "/v1/balance", "Show the coins of one of your own players.",
              takes.OneSubject, operator_pb2.SubjectBalance, for_transfers=True),
    Operation("transfer", "POST", "/v1/transfers", "Credit or debit coins.",
              takes.Transfer, books_pb2.MakeTransferResponse, for_transfers=True),
    Operation("find-transfer", "GET", "/v1/transfers/{key}", "Look a transfer up by its key.",
              takes.TransferSearch, books_pb2.GetTransferResponse, for_transfers=True),
    Operation("ledger", "GET", "/v1/ledger", "Read the whole ledger in order, skipping nothing.",
              takes.LedgerPage, books_pb2.ReadLedgerResponse, for_transfers=True),
    Operation("rounds", "GET", "/v1/tables/{tableId}/rounds", "List a table's revealed rounds.",
              takes.TablesHistory, play_pb2.RoundList),
    Operation("round", "GET", "/v1/tables/{tableId}/rounds/{round}",
              "Show a revealed round's cards and proof.", takes.OneRound, operator_pb2.RoundDetail),
    Operation("round-bets", "GET", "/v1/tables/{tableId}/rounds/{round}/bets",
              "List a round's bets and refusals.", takes.RoundsDetail, books_pb2.ListBetsResponse),
    Operation("round-results", "GET", "/v1/tables/{tableId}/rounds/{round}/results",
              "List a round's settlement.", takes.RoundsDetail, books_pb2.ListRoundResultsResponse),
    Operation("pause", "POST", "/v1/tables/{tableId}/pause", "Pause a table after its round.",
              takes.TableAction, operator_pb2.Done),
    Operation("resume", "POST", "/v1/tables/{tableId}/resume", "Resume a table.",
              takes.TableAction, operator_pb2.Done),
    Operation("notice", "POST", "/v1/tables/{tableId}/notice", "Post a notice at a table.",
              takes.Notice, operator_pb2.Done),
    Operation("totals", "GET", "/v1/totals", "Show each room's daily totals.",
              takes.Totals, books_pb2.GetTotalsResponse),
    Operation("actions", "GET", "/v1/actions", "List what operators have done, and why.",
              takes.NumberedPage, operator_pb2.OperatorActionList),
    *(Operation(f"export-{what}{suffix}", "GET", f"/v1/exports/{what}.{extension}",
                f"Export {words} as {extension.upper()}.", parameters, None)
      for suffix, extension in (("", "csv"), ("-xlsx", "xlsx"))
      for what, words, parameters in (
          ("totals", "the daily totals", takes.Totals),
          ("players", "the players, by when they signed up,", takes.DateRange),
          ("ledger", "the ledger, or one player's,", takes.LedgerExport),
      )),
)  # fmt: skip
