"""How many connections the gateway holds that are not, or not yet, players' sockets."""

from typing import Final

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.play.hub import Hub
from jiule.gateway.web.proxies import Proxies
from jiule.runtime.process.visitors import Policy, files_for_connections
from jiule.runtime.settings.model import LimitSettings

# Even where sockets have taken all the room, somebody can be told so.
_ALWAYS: Final = 32


def most_sockets(limits: LimitSettings) -> int:
    return min(limits.connections, files_for_connections() - _ALWAYS)


class BesideSockets(Policy):
    def __init__(
        self, limits: LimitSettings, hub: Hub, proxies: Proxies, metrics: GatewayMetrics
    ) -> None:
        self._limits = limits
        self._hub = hub
        self._proxies = proxies
        self._metrics = metrics

    def room(self) -> int:
        most = min(files_for_connections(), 2 * self._limits.connections)
        return max(_ALWAYS, most - len(self._hub.connections))

    def room_at(self, address: str) -> int:
        return max(_ALWAYS, self._limits.connections_per_address - self._hub.by_address[address])

    def is_proxy(self, host: str) -> bool:
        return self._proxies.includes(host)

    def note_full(self, limit: str, address: str) -> None:
        self._metrics.note_limit(limit, address=address)
