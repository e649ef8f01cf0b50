"""Bounds the guessing of passwords, without letting a stranger lock the owner out.

Each address and browser where the owner has signed in before has guesses of its own. Everywhere
else shares one allowance for the username.
"""

from aiohttp import web

from jiule.gateway.web.admission import Admission
from jiule.gateway.web.cookies import browser_of
from jiule.players import known_places
from jiule.runtime.postgres.database import Database
from jiule.runtime.settings.model import LimitSettings
from jiule.runtime.web.rates import Rates


class Guesses:
    def __init__(self, limits: LimitSettings, admission: Admission, database: Database) -> None:
        self._admission = admission
        self._database = database
        self._by_address = Rates.per_minute(limits.sign_ins_per_minute)
        self._by_target = Rates.per_minute(limits.sign_ins_per_name_per_minute)

    def count(self, request: web.Request, target: str) -> None:
        """For a target that only its holder can name, such as a session."""
        self._admission.take(request, self._by_address, "sign_ins_per_minute")
        self._admission.take(request, self._by_target, "sign_ins_per_name_per_minute", target)

    async def count_sign_in(self, request: web.Request, username: str) -> None:
        self._admission.take(request, self._by_address, "sign_ins_per_minute")
        places = self._places_of(request, browser_of(request))
        async with self._database.statements() as connection:
            place = await known_places.first_known(connection, username, places)
        target = f"{username} {place or ''}"
        self._admission.take(request, self._by_target, "sign_ins_per_name_per_minute", target)

    async def note_owner(self, request: web.Request, player_id: str, browser: str) -> None:
        places = self._places_of(request, browser)
        async with self._database.statements() as connection:
            await known_places.add(connection, player_id, places)

    def _places_of(self, request: web.Request, browser: str) -> list[str]:
        return list(filter(None, (browser, self._admission.address_of(request))))
