"""Where each open room's coins are, for Prometheus. Every replica reports the same."""

from jiule.books import totals
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.known_rooms import KnownRooms


class CoinGauges:
    def __init__(self, service: Service, database: Database, rooms: KnownRooms) -> None:
        self._database = database
        self._rooms = rooms
        self._staked = service.gauge("held_coins", "Coins staked in open rounds.", "room")
        self._frozen = service.gauge("frozen_coins", "Bankers' frozen coins.", "room")
        self._house = service.gauge("house_balance_coins", "The house's coins.", "room")

    async def refresh(self) -> None:
        async with self._database.statements() as connection:
            rooms = await totals.coins(connection)
        for gauge in (self._staked, self._frozen, self._house):
            gauge.clear()
        for room in rooms:
            if room.room_id in self._rooms.open or room.frozen:
                self._staked.labels(room.room_id).set(room.staked)
                self._frozen.labels(room.room_id).set(room.frozen)
                self._house.labels(room.room_id).set(room.house_balance)
