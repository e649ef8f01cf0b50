"""What the operations on players take."""

from typing import Literal, Self

from pydantic import Field, model_validator

from jiule.office.parameters.base import (
    HUGE,
    LONGEST_SUBJECT,
    Action,
    BadParameter,
    CursorPage,
    Moment,
    Name,
    Note,
    NumberedPage,
    Parameters,
    PastMoment,
    Reason,
    Subject,
    Text,
    past_moment_ms,
)
from jiule.runtime.clock import now_ms


class OnePlayer(Parameters):
    player_id: Name = Field(description="The player's id.")


class PlayerSearch(CursorPage):
    query: str = Field(
        "",
        max_length=LONGEST_SUBJECT,
        description="An id, a JWT subject, or part of a name or username.",
    )
    only: Literal["suspended", "erased", "bots", "any"] = Field(
        "any", description="Only such players."
    )


class SomePlayers(Parameters):
    ids: str = Field(max_length=4000, description="Players' ids, with commas between.")


class TimelinePage(CursorPage, OnePlayer):
    since: PastMoment = Field(
        "",
        description="How long ago, such as 1h, or a time such as 2026-03-01T20:30+08:00.",
        examples=["1h"],
    )
    until: PastMoment = Field("", description="Likewise: the first moment that is left out.")
    table_id: Name = Field("", description="Only rounds at this table.")
    round: int = Field(0, ge=1, le=HUGE, description="Only rounds with this number.")

    @model_validator(mode="after")
    def _can_hold_something(self) -> Self:
        if not (within := self.within()):
            raise BadParameter("since should be earlier than until", ["since"])
        if self.since == "now" or within.start > now_ms():
            raise BadParameter("since should be in the past", ["since"])
        return self

    def within(self) -> range:
        at_ms = now_ms()
        since_ms = past_moment_ms(self.since, at_ms) if self.since else 0
        return range(since_ms, past_moment_ms(self.until, at_ms) if self.until else HUGE)


class PlayersBets(CursorPage, OnePlayer):
    pass


class PlayersHistory(NumberedPage, OnePlayer):
    pass


class OneSubject(Parameters):
    subject: Subject = Field(description="The `sub` of your own player.")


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


class ExpectsSuspended(Parameters):
    expected_suspended: bool = Field(False, description="Fail unless this is how they are now.")


class SuspensionTerms(ExpectsSuspended):
    personal = "subject", "message"

    lock_coins: bool = Field(False, description="Refuse debits too, until they are reinstated.")
    until: Moment = Field("", description="When it ends by itself: a time, or a length such as 7d.")
    message: Text = Field("", description="What the player is told. They never see the reason.")


class Suspension(SuspensionTerms, PlayerAction):
    pass


class SubjectsSuspension(SuspensionTerms, SubjectAction):
    pass


class Reinstatement(ExpectsSuspended, PlayerAction):
    pass


class SubjectsReinstatement(ExpectsSuspended, SubjectAction):
    pass


class NewNote(PlayerAction):
    paragraphs = personal = ("text",)

    reason: Reason = Field(
        "a note", description="It is kept in the log of actions, as the text is not."
    )
    text: Note = Field(description="The note. The player does not see it.")


class NameReset(PlayerAction):
    personal = ("expected_name",)

    expected_name: Text = Field("", description="Fail unless this is their name now.")
