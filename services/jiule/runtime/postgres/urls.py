"""Database URLs as hosted providers hand them out, made fit for asyncpg.

asyncpg knows only some of libpq's parameters, and sends the others to the server, which refuses.
"""

import os
import ssl
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from jiule.runtime.errors import SetupError

CONNECT_SECONDS: Final = 2.0

# Jiule finds dead connections and chooses among hosts itself. The last line is for other drivers.
_NEEDLESS: Final = {
    "keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout",
    "load_balance_hosts", "fallback_application_name", "sslcompression", "sslsni",
    "pgbouncer", "connection_limit", "pool_timeout", "schema", "supa",
}  # fmt: skip
_SSL_MODES: Final = {"true": "require", "1": "require", "false": "disable", "0": "disable"}


class Target(NamedTuple):
    urls: list[str]
    """One for each host."""
    connect_seconds: float


def read_url(url: str) -> Target:
    base, _, query = url.partition("?")
    pairs = (one.partition("=") for one in query.split("&") if one)
    given = {key: value for key, _, value in pairs if value and key not in _NEEDLESS}
    if mode := given.pop("ssl", None):
        given.setdefault("sslmode", _SSL_MODES.get(mode, mode))
    _protect_as_asked(given)
    for key in given.keys() & {"sslrootcert", "sslcert", "sslkey"}:
        if (
            given.get("sslmode", "prefer") not in ("disable", "allow", "prefer")
            and not Path(path := unquote(given[key])).is_file()
        ):
            raise SetupError(f"the database URL's {key}: there is no file {path}")
    seconds = given.pop("connect_timeout", "0")
    if not (seconds.isascii() and seconds.isdigit()):
        raise SetupError("the database URL's connect_timeout should be a whole number of seconds")
    query = "&".join(map("=".join, given.items()))
    return Target(_by_host(f"{base}?{query}" if query else base), int(seconds) or CONNECT_SECONDS)


def _protect_as_asked(given: dict[str, str]) -> None:
    """Where asyncpg would give less protection than libpq, this gives more, or refuses."""

    def asked(key: str, variable: str) -> str:
        return unquote(given.get(key, "")) or os.environ.get(variable, "")

    mode, authority = asked("sslmode", "PGSSLMODE"), asked("sslrootcert", "PGSSLROOTCERT")
    if asked("gssencmode", "PGGSSENCMODE").lower() not in ("", "disable", "prefer"):
        raise SetupError("the database URL's gssencmode is not supported: use sslmode=verify-full")
    # asyncpg cannot bind the channel. Checking the certificate and its name keeps out the same
    # attacker, one who stands between us and the server.
    if asked("channel_binding", "PGCHANNELBINDING").lower() not in ("", "disable", "prefer"):
        if mode == "disable":
            raise SetupError("the database URL's channel_binding needs TLS, but sslmode is disable")
        given["sslmode"], authority = "verify-full", authority or "system"
    elif authority and mode in ("", "allow", "prefer"):
        given["sslmode"] = "verify-ca"
    if authority == "system":
        # As in libpq: anybody can get a certificate from those authorities, so the name must fit.
        given |= {"sslrootcert": quote(_systems_authorities()), "sslmode": "verify-full"}
    for key in ("gssencmode", "channel_binding"):
        given.pop(key, None)


def _systems_authorities() -> str:
    if file := ssl.get_default_verify_paths().cafile:
        return file
    raise SetupError(
        "this machine has no file of authorities by which to check the database's certificate. "
        "Set SSL_CERT_FILE, or give the URL an sslrootcert"
    )


def _by_host(url: str) -> list[str]:
    """Splits `postgresql://user@one,two/db` into a URL for each host."""
    try:
        parts = urlsplit(url)
        credentials, at, hosts = parts.netloc.rpartition("@")
        split = [parts._replace(netloc=credentials + at + host) for host in hosts.split(",")]
        if parts.scheme in ("postgres", "postgresql") and all(one.port != 0 for one in split):
            return [urlunsplit(one) for one in split] if len(split) > 1 else [url]
    except ValueError:
        pass
    # The URL holds a password, so it is not repeated.
    raise SetupError(
        "the database URL should look like postgresql://user:password@host:5432/name, "
        "with any # ? or / in the password percent-encoded"
    )
