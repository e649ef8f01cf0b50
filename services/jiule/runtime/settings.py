"""The keys of the settings file, with their defaults and bounds (docs/settings.md)."""

from collections.abc import Iterator
from typing import Annotated, Final, Literal, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from jiule.rules.areas import MAX_COINS
from jiule.rules.cards import ACE_POINTS
from jiule.rules.room import Room

ServiceName: TypeAlias = Literal["table", "dealer", "wallet", "gateway"]
SERVICES: Final[tuple[ServiceName, ...]] = ("wallet", "dealer", "table", "gateway")


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isascii() and port.isdigit() and int(port) < 65536):
        raise ValueError("should be host:port, such as 127.0.0.1:7101")
    return host.strip("[]"), int(port)


def _check_address(address: str) -> str:
    split_address(address)
    return address


def _check_ace_points(points: int) -> int:
    if points not in ACE_POINTS:
        raise ValueError("should be 1 or 6")
    return points


Address: TypeAlias = Annotated[str, AfterValidator(_check_address)]
Coins: TypeAlias = Annotated[int, Field(ge=1, le=MAX_COINS)]
Seconds: TypeAlias = Annotated[float, Field(ge=0.01, le=86_400)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class RoomSettings(Section):
    id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,47}$")
    name: str | None = Field(None, min_length=1, max_length=40)
    tables: int | None = Field(None, ge=1, le=10_000)
    banker_minimum: Coins = 100_000_000
    banker_rounds: int = Field(10, ge=1, le=1_000_000)
    house_banks: bool = True
    house_coins: Coins = 10_000_000_000
    ace_points: Annotated[int, AfterValidator(_check_ace_points)] = 1
    waiting_seconds: Seconds = 5
    betting_seconds: Seconds = 15
    reveal_seconds: Seconds = 15
    minimum_bet: Coins = 100
    player_limit: Coins = 5_000_000
    area_limit: Coins | None = None
    table_limit: Coins | None = None
    queue_limit: int = Field(50, ge=0, le=200)
    grace_seconds: Seconds = 30

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        for key in ("player_limit", "area_limit", "table_limit"):
            if (limit := getattr(self, key)) is not None and limit < self.minimum_bet:
                raise ValueError(f"{key} is below minimum_bet, so no bet could be placed")
        if self.house_banks and self.house_coins < self.banker_minimum:
            raise ValueError("house_coins is below banker_minimum, so the house could never bank")
        return self

    def table_ids(self) -> list[str]:
        if self.tables is None:
            return [self.id]
        return [f"{self.id}.{number}" for number in range(1, self.tables + 1)]

    def to_room(self) -> Room:
        return Room(
            id=self.id,
            name=self.name or _ROOM_NAMES.get(self.id, self.id),
            banker_minimum=self.banker_minimum,
            banker_rounds=self.banker_rounds,
            house_banks=self.house_banks,
            house_coins=self.house_coins,
            ace_points=self.ace_points,
            waiting_ms=round(self.waiting_seconds * 1000),
            betting_ms=round(self.betting_seconds * 1000),
            reveal_ms=round(self.reveal_seconds * 1000),
            minimum_bet=self.minimum_bet,
            player_limit=self.player_limit,
            area_limit=self.area_limit,
            table_limit=self.table_limit,
            queue_limit=self.queue_limit,
            grace_ms=round(self.grace_seconds * 1000),
        )


_ROOM_NAMES: Final = {"hall-1": "百人场1", "hall-2": "百人场2"}


class KafkaSettings(Section):
    servers: list[Address] = []
    topic_prefix: str = Field("jiule", pattern=r"^[A-Za-z0-9._-]{1,200}$")
    partitions: int = Field(6, ge=1, le=1000)
    replication_factor: int | None = Field(None, ge=1, le=15)


class DatabaseSettings(Section):
    pool_size: int = Field(10, ge=2, le=500)


class PeerSettings(Section):
    """Where to call each service: one name that resolves to its replicas, or their IP addresses."""

    table: list[Address] = Field(["127.0.0.1:7101"], min_length=1)
    dealer: list[Address] = Field(["127.0.0.1:7102"], min_length=1)
    wallet: list[Address] = Field(["127.0.0.1:7103"], min_length=1)


class TopUpSettings(Section):
    coins: Coins
    below: Coins


class AccountSettings(Section):
    guests: bool = True
    token_seconds: int = Field(900, ge=2, le=86_400)


class Settings(Section):
    starting_coins: int = Field(200_000_000, ge=0, le=MAX_COINS)
    daily_top_up: TopUpSettings | None = None
    rooms: list[RoomSettings] = Field(
        [RoomSettings(id="hall-1"), RoomSettings(id="hall-2", banker_minimum=50_000_000)],
        min_length=1,
    )
    accounts: AccountSettings = AccountSettings()
    database: DatabaseSettings = DatabaseSettings()
    kafka: KafkaSettings = KafkaSettings()
    peers: PeerSettings = PeerSettings()

    @model_validator(mode="after")
    def _room_ids_differ(self) -> Self:
        ids = [room.id for room in self.rooms]
        if repeated := sorted({room_id for room_id in ids if ids.count(room_id) > 1}):
            raise ValueError(f"rooms: two rooms have the id {repeated[0]}")
        return self

    def tables(self) -> Iterator[tuple[str, Room]]:
        for section in self.rooms:
            room = section.to_room()
            for table_id in section.table_ids():
                yield table_id, room
