"""What the operations on coins, and the reports, take."""

from datetime import datetime, timedelta
from typing import Final, Literal, Self

from pydantic import Field, model_validator

from jiule.office.date_ranges import Days
from jiule.office.parameters.base import (
    HUGE,
    Action,
    CursorPage,
    Date,
    DateRange,
    Name,
    NumberedPage,
    Parameters,
    PastDays,
    Subject,
)
from jiule.rules.areas import MAX_COINS

USUAL_DAYS: Final = 30
_MOST_DAYS: Final = 3660


class OneTransfer(Parameters):
    key: Name = Field(description="Yours to choose. A repeat with it moves nothing.")


class LedgerPage(CursorPage):
    limit: int = Field(1000, ge=1, le=1000, description="The most to list.")


class Totals(DateRange):
    def range(self) -> Days:
        days = super().range()
        last = days.last or datetime.now(days.zone).date()
        first = days.first or last - timedelta(days=USUAL_DAYS - 1)
        if (last - first).days >= _MOST_DAYS:
            raise ValueError(f"from should be within {_MOST_DAYS} days of the last day")
        return Days(days.zone, first, last)


class LedgerExport(DateRange):
    player_id: Name = Field("", description="The player's id.")


class TransferSearch(OneTransfer):
    operator: Name = Field("", description="Whose key it is. Yours first, if absent.")


class TransferList(CursorPage, PastDays):
    operator: Name = Field("", description="Only this operator's.")
    player_id: Name = Field("", description="Only this player's.")


class OneExport(Parameters):
    key: Name = Field(description="What the export was given in `Jiule-Progress-Key`.")


class Transfer(Action, OneTransfer):
    player_id: Name = Field("", description="The player's id.")
    subject: Subject = Field("", description="Instead of an id: the `sub` of your own player.")
    amount: int = Field(0, ge=-MAX_COINS, le=MAX_COINS, description="Negative to debit.")
    take_all: bool = Field(False, description="Instead of an amount: debit all that is available.")
    sweep: bool = Field(False, description="With takeAll: take held coins too, when they are free.")
    expected_balance: int = Field(
        0, ge=0, le=MAX_COINS, description="Fail unless they own just this, held coins included."
    )
    expected_available: int = Field(
        0, ge=0, le=MAX_COINS, description="Fail unless just this is available."
    )

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if bool(self.player_id) == bool(self.subject):
            raise ValueError("give either playerId or subject")
        if bool(self.amount) == self.take_all:
            raise ValueError("give either an amount other than 0, or takeAll")
        if self.sweep and not self.take_all:
            raise ValueError("sweep goes with takeAll")
        return self


class Approvals(NumberedPage):
    state: Literal["waiting", "approved", "rejected", "any"] = Field(
        "waiting", description="Those that are waiting, if absent."
    )


class Decision(Action):
    id: int = Field(ge=1, le=HUGE, description="The approval's id.")


class Faults(NumberedPage):
    state: Literal["open", "examined", "gone", "any"] = Field("any", description="Only those.")


class Examination(Action):
    id: int = Field(ge=1, le=HUGE, description="The fault's id.")


class Activity(Parameters):
    from_: Date = Field("", alias="from", description="The first day. 30 days in all, if absent.")
    to: Date = Field("", description="The last day, which is included. Today, if absent.")
    room_id: Name = Field("", description="Only this room.")


class Passing(Parameters):
    weeks: int = Field(2, ge=1, le=5, description="How many weeks, with this one. 2 if absent.")
