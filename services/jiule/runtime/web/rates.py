"""Token buckets, by whatever key a limit is on."""

import time
from typing import Final

_MOST_KEYS: Final = 200_000


class Rates:
    """A key's whole state is the time at which its bucket will be full again."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._cost = 1 / per_second
        self._depth = burst / per_second
        self._full_at: dict[str, float] = {}
        self._older: dict[str, float] = {}
        self._turn_at = 0.0

    @classmethod
    def per_minute(cls, count: int) -> "Rates":
        return cls(count / 60, count)

    def take(self, key: str) -> float:
        """Returns 0 if there was room, and otherwise the seconds until there is."""
        now = time.monotonic()
        full_at = self._full_at_of(key, now)
        wait = full_at - now + self._cost - self._depth
        if wait > 1e-6:
            self._full_at[key] = full_at
            return wait
        self._full_at[key] = full_at + self._cost
        return 0

    def spend(self, key: str, amount: float) -> float:
        """For what is known only afterwards. Returns the seconds until the key is out of debt."""
        now = time.monotonic()
        full_at = self._full_at[key] = self._full_at_of(key, now) + amount * self._cost
        return max(0, full_at - now - self._depth)

    def _full_at_of(self, key: str, now: float) -> float:
        # A key that is unused for a whole turn has a full bucket, and is forgotten.
        if now > self._turn_at or len(self._full_at) > _MOST_KEYS:
            self._older, self._full_at, self._turn_at = self._full_at, {}, now + self._depth
        return max(self._full_at.get(key) or self._older.get(key, now), now)
