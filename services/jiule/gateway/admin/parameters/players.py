"""What the operations on players take."""

from typing import Self

from pydantic import Field

from jiule.gateway.admin.parameters.base import (
    Action,
    CursorPage,
    Moment,
    Name,
    Note,
    NumberedPage,
    Parameters,
    Reason,
    Text,
)


class OnePlayer(Parameters):
    player_id: Name = Field(description="The player's id.")


class PlayerSearch(CursorPage):
    query: Text = Field("", description="An id, a JWT subject, or part of a name or username.")


class PlayersBets(CursorPage, OnePlayer):
    pass


class PlayersHistory(NumberedPage, OnePlayer):
    pass


class OneSubject(Parameters):
    subject: Name = Field(description="The `sub` of your own player.")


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
