"""Work that is tried again when it fails, and so could fail for ever with nobody the wiser."""

import asyncio
from types import TracebackType
from typing import Final

from prometheus_client import Counter

from jiule.runtime.errors import Explained, Unavailable
from jiule.runtime.process.logs import Log

# One table's batches may fail while another's succeed, and that is one outage.
_CALM_SECONDS: Final = 30


class Retried:
    """Wraps one attempt, and swallows its failure. It counts each, and logs each outage once."""

    def __init__(self, log: Log, failures: Counter, *, despite_bugs: bool = False) -> None:
        """Unless `despite_bugs`, an error that nobody expected stops the process."""
        self._swallowed = Exception if despite_bugs else (Unavailable, Explained)
        self._log = log
        self._failures = failures
        self._failed_at: float | None = None

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> bool:
        now = asyncio.get_running_loop().time()
        if isinstance(error, self._swallowed):
            self._failures.inc()
            if self._failed_at is None:
                self._report(error)
            self._failed_at = now
            return True
        if error is None and self._failed_at is not None and now > self._failed_at + _CALM_SECONDS:
            self._log.info("work recovered")
            self._failed_at = None
        return False

    def _report(self, error: Exception) -> None:
        if isinstance(error, Unavailable | Explained):
            self._log.warning("work failing", cause=f"{type(error).__name__}: {error}")
        else:
            self._log.error("work failing", exc_info=error)
