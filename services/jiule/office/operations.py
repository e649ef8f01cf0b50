"""Every operation of the operator API. The routes, OpenAPI and `jiule admin` all come from here."""

from dataclasses import dataclass
from typing import Final, Literal

from google.protobuf.message import Message

from jiule.office.parameters import books, players, rooms, staff
from jiule.office.parameters.base import Action, Parameters, PastDays
from jiule.v1 import (
    books_pb2,
    game_pb2,
    lookups_pb2,
    operator_pb2,
    play_pb2,
    reports_pb2,
    rooms_pb2,
    staff_pb2,
)


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    method: Literal["GET", "POST"]
    path: str
    summary: str
    parameters: type[Parameters]
    response: type[Message] | None
    """None for a file."""
    also: str = ""
    """The scopes that allow it, beside `all`, and `read` for a GET."""
    by_query: str = ""
    """Another path for a GET, with every value in the query: no browser can send `..` in a path."""

    def __post_init__(self) -> None:
        if self.method == "POST" and not issubclass(self.parameters, Action):
            raise ValueError(f"{self.name} needs a reason, so its parameters must be an Action")

    @property
    def scopes(self) -> list[str]:
        return ["all", *["read"] * (self.method == "GET"), *self.also.split()]

    @property
    def has_own_key(self) -> bool:
        """It makes a repeat safe for ever, so an `Idempotency-Key` could only weaken that."""
        return self.parameters is books.Transfer

    def in_path(self, key: str | None) -> bool:
        return f"{{{key}}}" in self.path


Done = operator_pb2.Done
Changed = rooms_pb2.ChangeRoomsResponse

OPERATIONS: Final = (
    Operation("health", "GET", "/v1/health",
              "Show what needs attention, who is online, and a line for each table.",
              Parameters, operator_pb2.Health, "support"),
    Operation("tables", "GET", "/v1/tables",
              "List every table that has played, with those that were replaced, closed or retired.",
              Parameters, rooms_pb2.ListTablesResponse, "support"),
    Operation("table", "GET", "/v1/tables/{tableId}", "Show a table as it is now.",
              rooms.OneTable, game_pb2.TableState, "support"),

    Operation("players", "GET", "/v1/players", "Find players.",
              players.PlayerSearch, operator_pb2.ProfileList, "support"),
    Operation("names", "GET", "/v1/names", "Put names to players' ids.",
              players.SomePlayers, operator_pb2.PlayerNames, "support"),
    Operation("timeline", "GET", "/v1/players/{playerId}/timeline",
              "List a player's rounds, transfers, suspensions and notes together.",
              players.TimelinePage, operator_pb2.Timeline, "support"),
    Operation("player", "GET", "/v1/players/{playerId}",
              "Show a player's balance, holds, limits, and the rounds that they ran away from.",
              players.OnePlayer, operator_pb2.PlayerDetail, "support"),
    Operation("player-bets", "GET", "/v1/players/{playerId}/bets",
              "List a player's bets and refusals.",
              players.PlayersBets, books_pb2.ListBetsResponse, "support"),
    Operation("player-results", "GET", "/v1/players/{playerId}/results", "List a player's results.",
              players.PlayersHistory, play_pb2.ResultList, "support"),
    Operation("player-entries", "GET", "/v1/players/{playerId}/entries", "List a player's ledger.",
              players.PlayersHistory, play_pb2.EntryList, "support"),
    Operation("notes", "GET", "/v1/players/{playerId}/notes", "List the notes on a player.",
              players.PlayersHistory, operator_pb2.NoteList, "support"),
    Operation("add-note", "POST", "/v1/players/{playerId}/notes", "Write a note on a player.",
              players.NewNote, Done, "support"),
    Operation("password-link", "POST", "/v1/players/{playerId}/password-link",
              "Make a one-time link with which a player sets a new password.",
              players.PlayerAction, operator_pb2.PasswordLink, "support"),
    Operation("reset-name", "POST", "/v1/players/{playerId}/reset-name",
              "Give a player a plain name, and bar the one that they had.",
              players.NameReset, Done, "support"),
    Operation("suspend", "POST", "/v1/players/{playerId}/suspend",
              "Close a player's sockets and keep them out. Open bets settle as usual.",
              players.Suspension, Done, "support"),
    Operation("reinstate", "POST", "/v1/players/{playerId}/reinstate", "End a suspension.",
              players.Reinstatement, Done, "support"),
    Operation("unlock-coins", "POST", "/v1/players/{playerId}/unlock-coins",
              "Let a suspended player's coins be withdrawn. The suspension goes on.",
              players.PlayerAction, Done),
    Operation("erase", "POST", "/v1/players/{playerId}/erase",
              "Erase a player's name, password, sessions and notes for good. The books stay whole.",
              players.PlayerAction, operator_pb2.Erasure),
    Operation("export-player", "GET", "/v1/players/{playerId}/export.json",
              "Export all that is held about a player, as JSON.",
              players.OnePlayer, None, "support"),

    Operation("add-bot", "POST", "/v1/bots", "Sign up a bot with no coins, as `jiule check` does.",
              Action, play_pb2.Session, "transfers"),

    Operation("suspend-subject", "POST", "/v1/subjects/suspend",
              "Suspend one of your own players, who need not have visited.",
              players.SubjectsSuspension, Done, "support"),
    Operation("reinstate-subject", "POST", "/v1/subjects/reinstate",
              "End the suspension of one of your own players.",
              players.SubjectsReinstatement, Done, "support"),
    Operation("erase-subject", "POST", "/v1/subjects/erase", "Erase one of your own players.",
              players.SubjectAction, operator_pb2.Erasure),
    Operation("balance", "GET", "/v1/balance", "Show the coins of one of your own players.",
              players.OneSubject, operator_pb2.SubjectBalance, "transfers support"),
    Operation("transfer", "POST", "/v1/transfers", "Credit or debit coins.",
              books.Transfer, books_pb2.MakeTransferResponse, "transfers support"),
    Operation("transfers", "GET", "/v1/transfers", "List operators' transfers.",
              books.TransferList, lookups_pb2.ListTransfersResponse, "transfers support"),
    Operation("find-transfer", "GET", "/v1/transfers/{key}", "Look a transfer up by its key.",
              books.TransferSearch, books_pb2.GetTransferResponse, "transfers support",
              by_query="/v1/transfer"),
    Operation("approvals", "GET", "/v1/approvals", "List transfers that need a second operator.",
              books.Approvals, books_pb2.ListApprovalsResponse, "transfers support"),
    Operation("approve", "POST", "/v1/approvals/{id}/approve",
              "Approve another operator's transfer, which is then made.",
              books.Decision, books_pb2.DecideApprovalResponse),
    Operation("reject", "POST", "/v1/approvals/{id}/reject",
              "Reject a waiting transfer, or take back your own.",
              books.Decision, books_pb2.DecideApprovalResponse, "transfers support"),
    Operation("ledger", "GET", "/v1/ledger", "Read the whole ledger in order, skipping nothing.",
              books.LedgerPage, books_pb2.ReadLedgerResponse, "transfers"),

    Operation("rounds", "GET", "/v1/tables/{tableId}/rounds", "List a table's revealed rounds.",
              rooms.TablesHistory, play_pb2.RoundList, "support"),
    Operation("round", "GET", "/v1/tables/{tableId}/rounds/{round}",
              "Show a revealed round's cards and proof.",
              rooms.OneRound, operator_pb2.RoundDetail, "support"),
    Operation("round-bets", "GET", "/v1/tables/{tableId}/rounds/{round}/bets",
              "List a round's bets and refusals.",
              rooms.RoundsDetail, books_pb2.ListBetsResponse, "support"),
    Operation("round-results", "GET", "/v1/tables/{tableId}/rounds/{round}/results",
              "List a round's settlement.",
              rooms.RoundsDetail, books_pb2.ListRoundResultsResponse, "support"),
    Operation("settlement", "GET", "/v1/tables/{tableId}/rounds/{round}/settlement",
              "Add up a round's settlement, and search it.",
              rooms.Settlement, operator_pb2.Settlement, "support"),

    Operation("rooms", "GET", "/v1/rooms",
              "List the rooms with their settings, overrides, pauses and maintenance.",
              Parameters, rooms_pb2.Catalog, "support"),
    Operation("set-room", "POST", "/v1/rooms/{roomId}",
              "Change a room from its next round, or open one.", rooms.RoomChange, Changed),
    Operation("preview-room", "GET", "/v1/rooms/{roomId}/preview",
              "Show what a change to a room would do, without making it.",
              rooms.RoomPreview, Changed),
    Operation("reset-room", "POST", "/v1/rooms/{roomId}/reset",
              "Drop a room's overrides, so that the settings file holds again.",
              rooms.RoomReset, Changed),
    Operation("close-room", "POST", "/v1/rooms/{roomId}/close", "Close a room after its round.",
              rooms.RoomAction, Changed),
    *(operation
      for suffix, path, what, pause, notice in (
          ("", "/v1/tables/{tableId}", "a table", rooms.TablePause, rooms.TableNotice),
          ("-room", "/v1/rooms/{roomId}", "a room", rooms.RoomPause, rooms.RoomNotice),
          ("-all", "/v1/all", "everything", rooms.Pause, rooms.Notice),
      )
      for operation in (
          Operation(f"pause{suffix}", "POST", f"{path}/pause",
                    f"Pause {what} when the round ends.", pause, Done),
          Operation(f"resume{suffix}", "POST", f"{path}/resume",
                    f"Resume {what}, or cancel its pause.", pause, Done),
          Operation(f"notice{suffix}", "POST", f"{path}/notice",
                    f"Post a notice for {what}.", notice, Done),
      )),
    Operation("schedule-maintenance", "POST", "/v1/maintenance",
              "Have the tables rest for a time, and reopen by themselves.",
              rooms.NewMaintenance, Changed),
    Operation("cancel-maintenance", "POST", "/v1/maintenance/{id}/cancel",
              "Cancel maintenance, or end it early.", rooms.OneMaintenance, Done),

    Operation("whoami", "GET", "/v1/whoami", "Show whose token this is, and what it may do.",
              Parameters, staff_pb2.Operator, "transfers support"),
    Operation("operators", "GET", "/v1/operators", "List the operators.",
              Parameters, staff_pb2.ListOperatorsResponse),
    Operation("add-operator", "POST", "/v1/operators/{name}",
              "Add an operator. Their token is shown only this once.",
              staff.NewOperator, staff_pb2.AddOperatorResponse),
    Operation("rotate-token", "POST", "/v1/operators/{name}/rotate-token",
              "Give an operator a new token. They keep their name, keys and sweeps.",
              staff.Rotation, staff_pb2.RotateTokenResponse),
    Operation("remove-operator", "POST", "/v1/operators/{name}/remove",
              "Take an operator's access away, with the `all` tokens that they made.",
              staff.Removal, staff_pb2.RemoveOperatorResponse),
    Operation("actions", "GET", "/v1/actions", "List what operators have done or tried, and why.",
              staff.ActionSearch, operator_pb2.OperatorActionList),
    Operation("log-operators", "GET", "/v1/actions/operators",
              "List everybody who is in the log, with those who have left.",
              Parameters, operator_pb2.OperatorNames),

    Operation("faults", "GET", "/v1/faults", "List what the audit has found wrong.",
              books.Faults, books_pb2.ListFaultsResponse),
    Operation("examine-fault", "POST", "/v1/faults/{id}/examine",
              "Record a fault as examined, so that the audit passes and archiving goes on.",
              books.Examination, books_pb2.ExamineFaultResponse),
    Operation("totals", "GET", "/v1/totals", "Show each room's daily totals.",
              books.Totals, books_pb2.GetTotalsResponse),
    Operation("activity", "GET", "/v1/reports/activity",
              "Show each day's players, retention, stakes and coins in circulation.",
              books.Activity, reports_pb2.GetActivityResponse),
    Operation("coin-passing", "GET", "/v1/reports/coin-passing",
              "List accounts that seem to pass coins to each other, with the evidence.",
              books.Passing, reports_pb2.FindPassingResponse),
    Operation("progress", "GET", "/v1/exports/progress/{key}", "Say how far an export has got.",
              books.OneExport, operator_pb2.ExportProgress),
    *(Operation(f"export-{what}{suffix}", "GET", f"/v1/exports/{what}.{extension}",
                f"Export {words} as {extension.upper()}.", parameters, None)
      for suffix, extension in (("", "csv"), ("-xlsx", "xlsx"))
      for what, words, parameters in (
          ("totals", "the daily totals", books.Totals),
          ("players", "the players, by when they signed up,", PastDays),
          ("ledger", "the ledger, or one player's,", books.LedgerExport),
      )),
)  # fmt: skip
