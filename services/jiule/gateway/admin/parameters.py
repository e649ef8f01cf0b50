"""What each operation takes.

A field is in the path if the path names it, and otherwise in a GET's query or a POST's JSON body.
"""

import re
from typing import Annotated, Any, Final, Self, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    alias_generators,
    field_validator,
)

from jiule.rules.areas import MAX_COINS

_HUGE: Final = 10**18 - 1


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("should not be blank")
    return text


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


class Days(Parameters):
    days: int = Field(30, ge=1, le=366, description="How many days, counting today. 30 if absent.")
    utc_offset_minutes: int = Field(
        0, ge=-720, le=840, description="Where days begin: 480 for China."
    )


class LedgerExport(Parameters):
    player_id: Name = Field("", description="The player's id.")


class PlayerAction(Action, OnePlayer):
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
