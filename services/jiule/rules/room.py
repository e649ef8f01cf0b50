"""The settings that a round is played by."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Room:
    """Stored with every round, so a new field needs a default."""

    id: str
    name: str
    banker_minimum: int
    banker_rounds: int
    house_banks: bool
    house_coins: int
    ace_points: int
    waiting_ms: int
    betting_ms: int
    reveal_ms: int
    minimum_bet: int
    player_limit: int
    area_limit: int | None
    table_limit: int | None
    queue_limit: int
    grace_ms: int
    beacon: bool = False

    @property
    def round_ms(self) -> int:
        return self.waiting_ms + self.betting_ms + self.reveal_ms
