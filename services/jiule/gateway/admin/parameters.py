"""What each operation takes.

A field is in the path if the path names it, and otherwise in a GET's query or a POST's JSON body.
"""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from typing import Annotated, Any, Final, Self, TypeAlias
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    alias_generators,
    field_validator,
    model_validator,
)

from jiule.gateway.admin.days import Days, zone_names
from jiule.rules.areas import MAX_COINS

_HUGE: Final = 10**18 - 1
_MOST_DAYS: Final = 3660


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("should not be blank")
    return text


def _a_date(text: str) -> str:
    with suppress(ValueError):
        if 1971 <= (day := date.fromisoformat(text)).year < 9999 and day.isoformat() == text:
            return text
    raise ValueError("should be a date such as 2026-03-01, from 1971 on")


def _a_zone(text: str) -> str:
    if (name := zone_names().get(text.lower())) is None:
        raise ValueError("should be the name of a time zone, such as Asia/Shanghai or UTC")
    return name


Date: TypeAlias = Annotated[str, AfterValidator(_a_date)]
Zone: TypeAlias = Annotated[str, AfterValidator(_a_zone)]
Text: TypeAlias = Annotated[str, Field(min_length=0, max_length=200)]
Name: TypeAlias = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_not_blank)]
Reason: TypeAlias = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_not_blank)]


class Parameters(BaseModel):
    model_config = ConfigDict(
        alias_generator=alias_generators.to_camel, extra="forbid", strict=True, frozen=True
    )

    @classmethod
    def read(cls, given: dict[str, Any]) -> Self:
        """Raises ValueError with the first parameter that is wrong, and why."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            said = {"missing": "is missing", "extra_forbidden": "is not a parameter here"}
            words = re.sub("^(Value error,|Input|String) ", "", first["msg"])
            name = "".join(f"{part!s:.50} " for part in first["loc"])
            raise ValueError(name + said.get(first["type"], words)) from None

    @field_validator("*", mode="before")
    @classmethod
    def _from_text(cls, value: object, info: ValidationInfo) -> object:
        """A number may come as text, as it does in a URL and in protobuf's JSON."""
        if isinstance(value, str):
            is_number = cls.model_fields[info.field_name or ""].annotation is int
            if is_number and re.fullmatch("-?[0-9]{1,30}", value):
                return int(value)
            if re.search("[\x00-\x1f\ud800-\udfff]", value):
                raise ValueError("should be one line of text")
        return value


class Action(Parameters):
    reason: Reason = Field(description="Why. It is kept in the log of actions.")


class OnePlayer(Parameters):
    player_id: Name = Field(description="The player's id.")


class OneTable(Parameters):
    table_id: Name = Field(description="The table's id.")


class OneRound(OneTable):
    round: int = Field(ge=1, le=_HUGE, description="The round's number.")


class OneTransfer(Parameters):
    key: Name = Field(description="Yours to choose. A repeat with it moves nothing.")


class CursorPage(Parameters):
    cursor: Text = Field("", description="The `cursor` of the page before.")
    limit: int = Field(100, ge=1, le=100, description="The most to list.")


class NumberedPage(Parameters):
    before: int = Field(0, ge=0, le=_HUGE, description="List those before this one.")
    limit: int = Field(100, ge=1, le=100, description="The most to list.")


class LedgerPage(CursorPage):
    limit: int = Field(1000, ge=1, le=1000, description="The most to list.")


class PlayerSearch(CursorPage):
    query: Text = Field("", description="An id, a username, a JWT subject or the start of a name.")


class PlayersBets(CursorPage, OnePlayer):
    pass


class PlayersHistory(NumberedPage, OnePlayer):
    pass


class TablesHistory(NumberedPage, OneTable):
    pass


class RoundsDetail(CursorPage, OneRound):
    pass


class DateRange(Parameters):
    from_: Date = Field("", alias="from", description="The first day, such as 2026-03-01.")
    to: Date = Field("", description="The last day, which is included.")
    time_zone: Zone = Field("", description="Such as Asia/Shanghai. UTC if absent.")

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        days = self.range()
        if days.first and days.last and days.first > days.last:
            raise ValueError(f"from should not be after {days.last}, which is the last day")
        return self

    def range(self) -> Days:
        first, last = (date.fromisoformat(one) if one else None for one in (self.from_, self.to))
        return Days(ZoneInfo(self.time_zone or "UTC"), first, last)


class Totals(DateRange):
    days: int = Field(30, ge=1, le=366, description="Instead of from: how many days. 30 if absent.")
    utc_offset_minutes: int = Field(
        0, ge=-720, le=840, description="Instead of a time zone: a fixed offset, such as 480."
    )

    def range(self) -> Days:
        given, days = self.model_fields_set, super().range()
        if {"days", "from_"} <= given or {"utc_offset_minutes", "time_zone"} <= given:
            raise ValueError("give days or from, and utcOffsetMinutes or timeZone, but not both")
        offset = timezone(timedelta(minutes=self.utc_offset_minutes))
        zone = days.zone if self.time_zone else offset
        last = days.last or datetime.now(zone).date()
        first = days.first or last - timedelta(days=self.days - 1)
        if (last - first).days >= _MOST_DAYS:
            raise ValueError(f"from should be within {_MOST_DAYS} days of the last day")
        return Days(zone, first, last)


class LedgerExport(DateRange):
    player_id: Name = Field("", description="The player's id.")


class OneSubject(Parameters):
    subject: Name = Field(description="The `sub` of your own player.")


class TransferSearch(OneTransfer):
    operator: Name = Field("", description="Whose key it is. Yours first, if absent.")


class PlayerAction(Action, OnePlayer):
    pass


class SubjectAction(Action, OneSubject):
    _player_id: str = ""

    @property
    def player_id(self) -> str:
        return self._player_id

    def of_player(self, player_id: str) -> Self:
        named = self.model_copy()
        named._player_id = player_id
        return named


class LocksCoins(Parameters):
    lock_coins: bool = Field(False, description="Refuse debits too, until they are reinstated.")


class Suspension(LocksCoins, PlayerAction):
    pass


class SubjectsSuspension(LocksCoins, SubjectAction):
    pass


class TableAction(Action, OneTable):
    pass


class Notice(TableAction):
    text: Text = Field(description="Empty takes the notice down.")


class Transfer(Action, OneTransfer):
    player_id: Name = Field("", description="The player's id.")
    subject: Name = Field("", description="Instead of an id: the `sub` of your own player.")
    amount: int = Field(0, ge=-MAX_COINS, le=MAX_COINS, description="Negative to debit.")
    take_all: bool = Field(False, description="Instead of an amount: debit all that is available.")
    sweep: bool = Field(False, description="With takeAll: take held coins too, when they are free.")

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if bool(self.player_id) == bool(self.subject):
            raise ValueError("give either playerId or subject")
        if bool(self.amount) == self.take_all:
            raise ValueError("give either an amount other than 0, or takeAll")
        if self.sweep and not self.take_all:
            raise ValueError("sweep goes with takeAll")
        return self
