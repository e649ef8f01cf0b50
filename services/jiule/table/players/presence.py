"""Who is at a table, from what the gateways report. A new owner starts everyone's grace afresh."""

from collections.abc import Iterable
from typing import Final

_REPORT_LASTS_MS: Final = 6000


class Presence:
    def __init__(self) -> None:
        self._counts: dict[str, tuple[int, int]] = {}
        self._seen_at_ms: dict[str, int] = {}

    def report(self, gateway_id: str, player_count: int, now_ms: int) -> None:
        self._counts[gateway_id] = player_count, now_ms

    def saw(self, player_ids: Iterable[str], now_ms: int) -> None:
        """No gateway ever reports a departure, so a late one cannot undo a return elsewhere."""
        self._seen_at_ms.update(dict.fromkeys(player_ids, now_ms))

    def player_count(self, now_ms: int) -> int:
        self._counts = {
            gateway_id: report
            for gateway_id, report in self._counts.items()
            if now_ms - report[1] < _REPORT_LASTS_MS
        }
        return sum(count for count, _ in self._counts.values())

    def is_attended(self, now_ms: int) -> bool:
        """Whether any gateway has reported lately. One does even for a bettor with no seat."""
        return any(now_ms - at_ms < _REPORT_LASTS_MS for _, at_ms in self._counts.values())

    def absent(self, player_ids: Iterable[str], grace_ms: int, now_ms: int) -> list[str]:
        self._seen_at_ms = {one: self._seen_at_ms.get(one, now_ms) for one in player_ids}
        return [one for one, seen_ms in self._seen_at_ms.items() if now_ms - seen_ms > grace_ms]
