"""Every socket and every table of this gateway."""

import secrets
from collections import Counter

from jiule.gateway.identity.directory import Directory
from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.peers import Peers
from jiule.gateway.play.connection import Connection
from jiule.gateway.play.results import Listener
from jiule.gateway.play.watch import Shared, Watch
from jiule.runtime.process.service import Service
from jiule.v1 import events_pb2, game_pb2, play_pb2


class Hub:
    def __init__(
        self, service: Service, peers: Peers, directory: Directory, metrics: GatewayMetrics
    ) -> None:
        self.connections: set[Connection] = set()
        self.by_player: dict[str, list[Connection]] = {}
        self.by_address: Counter[str] = Counter()
        shared = Shared(service, secrets.token_hex(8), peers, directory, metrics, self.send_balance)
        self.watches = {
            table_id: Watch(table_id, room, shared) for table_id, room in service.settings.tables()
        }
        metrics.sockets.set_function(lambda: len(self.connections))
        metrics.players.set_function(lambda: len(self.by_player))

    def add(self, connection: Connection) -> None:
        self.connections.add(connection)
        self.by_address[connection.address] += 1

    def sign_in(self, connection: Connection, player_id: str) -> None:
        connection.player_id = player_id
        self.by_player.setdefault(player_id, []).append(connection)

    def remove(self, connection: Connection) -> None:
        self.connections.remove(connection)
        self.by_address[connection.address] -= 1
        if not self.by_address[connection.address]:
            del self.by_address[connection.address]
        for table_id in list(connection.listeners):
            self.stop_listening(connection, self.watches[table_id])
        if own := self.by_player.get(connection.player_id):
            own.remove(connection)
            if not own:
                del self.by_player[connection.player_id]

    def listen(self, connection: Connection, watch: Watch) -> Listener:
        if (listener := connection.listeners.get(watch.table_id)) is None:
            if not watch.results.listeners:
                watch.wake()
            listener = connection.listeners[watch.table_id] = watch.results.add(connection)
        listener.active_round = watch.state.round if watch.state else 0
        return listener

    def tables_of(self, connection: Connection) -> int:
        """First forgets those that it has left, and that can owe it no more results."""
        for table_id, listener in list(connection.listeners.items()):
            watch = self.watches[table_id]
            over = watch.state and watch.state.round > listener.active_round + 1
            if over and connection not in watch.fan_out:
                self.stop_listening(connection, watch)
        return len(connection.listeners)

    def stop_listening(self, connection: Connection, watch: Watch) -> None:
        watch.fan_out.remove(connection)
        if listener := connection.listeners.pop(watch.table_id, None):
            watch.results.remove(listener)

    def send_balance(self, player_id: str, balance: game_pb2.Balance) -> None:
        for connection in self.by_player.get(player_id, ()):
            connection.send(play_pb2.ServerFrame(balance=balance))

    def read_table_event(self, payload: bytes) -> None:
        state = game_pb2.TableState.FromString(payload)
        if watch := self.watches.get(state.table_id):
            watch.offer_from_feed(state)

    def read_ledger_event(self, payload: bytes) -> None:
        event = events_pb2.LedgerEvent.FromString(payload)
        if event.HasField("transferred"):
            self.send_balance(event.transferred.player_id, event.transferred.balance)
        elif watch := self.watches.get(event.settled.table_id):
            watch.results.note_chunk(event.settled)
            # A player's other sockets, such as a tab in the lobby, get the balance alone.
            for result in event.settled.results:
                for connection in self.by_player.get(result.player_id, ()):
                    if watch.table_id not in connection.listeners:
                        connection.send(play_pb2.ServerFrame(balance=result.balance))
