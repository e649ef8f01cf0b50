"""Settings that are valid, and that an operator would regret in production."""

import ipaddress
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Final
from urllib.parse import urlsplit

from jiule.runtime.settings.model import Settings

_WIDEST_PROXY_BITS: Final = {4: 16, 6: 48}
_PERSONAL_CLAIMS: Final = "email", "phone_number", "sub", "upn", "given_name", "family_name"
_EXAMPLE_NETWORK: Final = ipaddress.ip_network("192.0.2.0/24")


def risks_in(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each has its key, and what would come of it."""
    for part in (_of_accounts, _of_web, _of_staff, _of_play):
        yield from part(settings)


def _of_accounts(settings: Settings) -> Iterator[tuple[str, str]]:
    accounts, external = settings.accounts, settings.accounts.external
    open_doors = [key for key in ("guests", "passwords") if getattr(accounts, key)]
    for key in open_doors:
        if settings.starting_coins or settings.daily_top_up:
            yield (
                f"accounts.{key}",
                "anybody can sign up again and again, and get free coins each time",
            )
        elif external:
            yield f"accounts.{key}", "people can sign up here, without going through your own site"
    if not open_doors and not external:
        yield "accounts", "guests and passwords are off and there is no issuer, so nobody can play"
    if external and external.name_claim and "name_claim" not in external.model_fields_set:
        yield (
            "accounts.external.name_claim",
            'every table sees the token\'s `name`, which may be a real one. Choose a claim, or ""',
        )
    if external and external.name_claim in _PERSONAL_CLAIMS:
        yield (
            "accounts.external.name_claim",
            f"every table sees each player's {external.name_claim}",
        )
    if external and (external.jwks_url or "").startswith("http:"):
        yield (
            "accounts.external.jwks_url",
            "without HTTPS, somebody in between could sign anybody in",
        )
    if external and re.search(r"\bexample\.com\b", external.issuer):
        yield "accounts.external.issuer", "it is still the example"
    if external and not external.private_ids:
        yield "accounts.external.private_ids", "players' ids give their `sub` away to guessing"


def _of_web(settings: Settings) -> Iterator[tuple[str, str]]:
    web = settings.web
    if not web.trusted_proxies:
        yield "web.trusted_proxies", "behind a proxy, all players would share one address's limits"
    for network in map(ipaddress.ip_network, web.trusted_proxies):
        if network.prefixlen < _WIDEST_PROXY_BITS[network.version]:
            yield (
                "web.trusted_proxies",
                f"anybody in {network} can forge an address. List only proxies",
            )
        elif network.network_address in _EXAMPLE_NETWORK:
            yield "web.trusted_proxies", f"{network} is still the example"
    if settings.accounts.passwords and not (web.public_url or "").startswith("https:"):
        yield "web.public_url", "password links need the page's address, with HTTPS"
    for key in ("allowed_origins", "embed_origins"):
        for origin in getattr(web, key):
            if re.fullmatch("http://.*:80|https://.*:443", origin):
                yield f"web.{key}", f"browsers leave the usual port out, so {origin} never matches"
            elif re.match(r"http://(?!localhost\b)", origin):
                yield f"web.{key}", f"without HTTPS, somebody in between could pose as {origin}"
    if (logo := settings.brand.logo_file) and not Path(logo).is_file():
        yield "brand.logo_file", f"there is no {logo} here, and a gateway without it will not start"


def _of_staff(settings: Settings) -> Iterator[tuple[str, str]]:
    if not settings.operators and not settings.staff.sign_in:
        yield "operators", "nobody can use the console"
    elif settings.staff.approval_above is None:
        yield "staff.approval_above", "no transfer needs a second operator, however large it is"


def _of_play(settings: Settings) -> Iterator[tuple[str, str]]:
    if plain := [room.id for room in settings.rooms if not room.beacon]:
        yield (
            "rooms",
            f"with no beacon, whoever runs the dealer can know the cards in {', '.join(plain)}",
        )
    kafka = settings.kafka
    if not kafka.servers:
        yield "kafka.servers", "`jiule serve` needs at least one broker"
    elif not kafka.tls:
        yield "kafka.tls", "events, and any password, cross the network unencrypted"
    if kafka.servers and (kafka.replication_factor or 0) < 2:
        yield (
            "kafka.replication_factor",
            "topics may be made with one copy, and lost with its broker",
        )
    if (endpoint := settings.tracing.endpoint) and not urlsplit(endpoint).path.strip("/"):
        yield "tracing.endpoint", "it needs the whole OTLP/HTTP address, such as …:4318/v1/traces"
    if not settings.grpc_tls:
        yield "grpc_tls", "keys and operators' tokens pass between the services unencrypted"
