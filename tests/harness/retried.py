import structlog
from prometheus_client import Counter

from jiule.runtime.process.retried import Retried


def retried():
    """For a part that is tested without its service."""
    return Retried(structlog.get_logger(), Counter("failures", "", registry=None))
