"""The kinds of player. The kind is part of the id, so a label never depends on a lookup."""

from enum import StrEnum


class PlayerKind(StrEnum):
    PERSON = "p_"
    BOT = "bot_"
    HOUSE = "house:"


def kind_of(player_id: str) -> PlayerKind:
    return next((kind for kind in PlayerKind if player_id.startswith(kind)), PlayerKind.PERSON)


def house_id(table_id: str) -> str:
    return PlayerKind.HOUSE + table_id
