"""What the operations on rooms and tables take."""

import json
import re
from collections import Counter
from typing import Annotated, Any, Final, Self

from pydantic import Field, field_validator, model_validator

from jiule.office.parameters.base import (
    HUGE,
    ONE_LINE,
    Action,
    CursorPage,
    Length,
    Moment,
    Name,
    NumberedPage,
    Parameters,
    Text,
    shown_as,
)


class OneTable(Parameters):
    table_id: Name = Field(description="The table's id.")


class OneRound(OneTable):
    round: int = Field(ge=1, le=HUGE, description="The round's number.")


class TablesHistory(NumberedPage, OneTable):
    pass


class RoundsDetail(CursorPage, OneRound):
    pass


class Settlement(RoundsDetail):
    query: Text = Field("", description="A player's id, or part of a name or username.")


class OneRoom(Parameters):
    room_id: Name = Field(description="The room's id.")


class Pause(Action):
    expected_paused: bool = Field(False, description="Fail unless this is how it is now.")


class Notice(Action):
    text: Text = Field(description="Empty takes the notice down.")
    expected_text: Text = Field("", description="Fail unless this is its notice now.")


class TablePause(Pause, OneTable):
    pass


class TableNotice(Notice, OneTable):
    pass


class RoomPause(Pause, OneRoom):
    pass


class RoomNotice(Notice, OneRoom):
    pass


class RoomAction(Action, OneRoom):
    expected_version: int = Field(
        0, ge=0, le=HUGE, description="Fail unless the room has this version. A new one has 0."
    )


_PLAIN: Final = {"type": ["number", "boolean", "string", "null"], "pattern": f"^{ONE_LINE}*$"}
_SETTINGS: Final = shown_as(
    propertyNames={"pattern": _PLAIN["pattern"]},
    additionalProperties={"anyOf": [_PLAIN, {"type": "array", "items": _PLAIN}]},
    examples=[{"minimum_bet": 500}],
)


class NewSettings(Parameters):
    paragraphs = ("settings",)

    settings: Annotated[dict[str, Any], _SETTINGS] = Field(
        description='Only the keys to change, as JSON: {"minimum_bet": 500}. null means none.'
    )

    @field_validator("settings", mode="before")
    @classmethod
    def _from_json(cls, given: object) -> object:
        if isinstance(given, str):
            try:
                given = json.loads(given, object_pairs_hook=_with_no_key_twice)
            except (json.JSONDecodeError, RecursionError) as error:
                raise ValueError(
                    f'should be JSON, such as {{"minimum_bet": 500}}: {error}'
                ) from None
        if not isinstance(given, dict):
            raise ValueError('should be a JSON object, such as {"minimum_bet": 500}')
        if not all(map(_is_plain, [*given, *given.values()])):
            raise ValueError("should hold only numbers, flags, lines of text and lists of numbers")
        return {key: _as_fraction(key, value) for key, value in given.items()}


class RoomChange(NewSettings, RoomAction):
    pass


class RoomPreview(NewSettings, OneRoom):
    settings: Annotated[dict[str, Any], _SETTINGS] = Field(
        {}, description="As for set-room. Without it, this shows what reset-room would do."
    )
    drop: Text = Field("", description="The overrides to drop, with commas. All, if absent.")

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if {"settings", "drop"} <= self.model_fields_set:
            raise ValueError("give either settings or drop")
        return self


class RoomReset(RoomAction):
    keys: list[Name] = Field(
        [], min_length=1, max_length=50, description="An override to drop. All, if none is named."
    )


class NewMaintenance(Action):
    starts: Moment = Field(description="A time with its zone, a length from now, or `now`.")
    lasts: Length = Field(description="Such as 30m or 2h.")
    room_id: Name = Field("", description="Every room, if absent.")
    text: Text = Field("", description="Shown to players beside the countdown.")


class OneMaintenance(Action):
    id: int = Field(ge=1, le=HUGE, description="As `rooms` lists it.")


def _with_no_key_twice(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"has the key {key!r:.50} twice")
    return dict(pairs)


def _as_fraction(key: str, value: object) -> object:
    """A request's fractions are read as text, and only a time may be one."""
    is_number = isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", value)
    return float(str(value)) if is_number and key.endswith("_seconds") else value


def _is_plain(value: object) -> bool:
    """It can then be stored in the log, even if the room refuses it."""
    if isinstance(value, list):
        return all(not isinstance(one, list) and _is_plain(one) for one in value)
    if isinstance(value, str):
        return not re.search("[\x00-\x1f\ud800-\udfff]", value)
    return not isinstance(value, dict)
