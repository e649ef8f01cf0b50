"""A table's state as players are shown it."""

from jiule.players.directory import players_in
from jiule.v1.game_pb2 import Departure, Player, TableState


def places_in(state: TableState) -> list[Player | Departure]:
    """Everything in it that has a player's id."""
    return [*players_in(state), *state.departures]


def newly_at_the_bank(before: TableState | None, state: TableState) -> set[str]:
    def at_the_bank(one: TableState) -> set[str]:
        waiting = {player.player_id for player in (one.banker, *one.queue)}
        return waiting | {departure.player_id for departure in one.departures}

    return at_the_bank(state) - at_the_bank(before or TableState())


def own_views(state: TableState, shown: TableState) -> dict[str, TableState]:
    """For each player whose id is hidden in `shown`: the same, but with their own id."""
    views: dict[str, TableState] = {}
    for at, (true, public) in enumerate(zip(places_in(state), places_in(shown), strict=True)):
        if (player_id := true.player_id) != public.player_id:
            if player_id not in views:
                views[player_id] = TableState()
                views[player_id].CopyFrom(shown)
            places_in(views[player_id])[at].player_id = player_id
    return views
