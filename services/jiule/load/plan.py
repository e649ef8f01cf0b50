"""What a load test is to do, and what it saw."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Plan:
    urls: list[str]
    table_id: str
    rounds: int = 3
    bets_each: float = 1
    rush: float = 1 / 3
    """The share of bets that come in the last two seconds."""
    within_seconds: float | None = None
    """Send all bets this soon after betting opens."""
    taps: int = 1
    """Each of `bets_each` is this many bets, as fast as a finger taps."""
    browsers: bool = True
    """Do all that the page does: ping, look at the lobby, and fetch whatever it fetches."""
    checks_bets: bool = True
    """With `browsers`, ask for bets' Merkle paths as often as the page does."""

    def url_of(self, number: int) -> str:
        return self.urls[number % len(self.urls)]


@dataclass(slots=True)
class Record:
    """What was seen of one round. Times are in seconds."""

    outcomes: Counter[str] = field(default_factory=Counter)
    acknowledged: list[tuple[float, float]] = field(default_factory=list)
    """When each bet was due to be sent, and how long after that it had its final answer."""
    results: list[float] = field(default_factory=list)
    """How long after the close each result came."""
    late: dict[str, float] = field(default_factory=dict)
    """How long after its deadline the first socket saw each step."""
    latest: dict[str, float] = field(default_factory=dict)
    """The same for the last socket."""
    states: int = 0
    """How many were delivered while betting was open, over all sockets."""
    returns: list[float] = field(default_factory=list)
    """How long each player who lost the socket was away."""
    steady: list[float] = field(default_factory=list)
    """Times to acknowledge of those who never lost it."""
    fetched: Counter[int] = field(default_factory=Counter)
    """The HTTP answers that came from this round's opening to the next one's, by status."""
