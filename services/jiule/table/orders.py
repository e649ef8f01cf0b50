"""What operators want of a table from outside its own state: its room, pauses and maintenance."""

from dataclasses import dataclass

from jiule.rules.room import Room


@dataclass(frozen=True, slots=True)
class Window:
    """A time in which tables rest."""

    id: int
    room_id: str
    """Empty for every room."""
    starts_at_ms: int
    ends_at_ms: int
    text: str = ""


@dataclass(frozen=True, slots=True)
class Orders:
    room: Room | None = None
    """The settings as they now stand. None if the table is in no open room."""
    stagger_ms: int = 0
    """Added to a fresh start, so that many tables do not all act at one instant."""
    paused: bool = False
    """Its room is paused, or everything is."""
    notices: tuple[str, ...] = ()
    windows: tuple[Window, ...] = ()
    """Soonest first."""

    def next_window(self, now_ms: int) -> Window | None:
        """The one that is under way, or else the next."""
        return next((one for one in self.windows if one.ends_at_ms > now_ms), None)
