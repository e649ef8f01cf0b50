"""Makes keys and database URLs: a whole set, or only what an earlier release's set lacks."""

import base64
import secrets
from collections.abc import Mapping
from typing import Final
from urllib.parse import urlsplit

from jiule.chart.kubernetes import Namespace, Object
from jiule.runtime.errors import NotFound
from jiule.runtime.postgres.roles import (
    DATABASE,
    ROLES,
    passwords_in,
    role_statements,
    role_urls,
    url_name,
)
from jiule.runtime.settings.secrets import KEY_NAMES

_MODEL: Final = "gateway"
"""The role whose URL shows what a new role's should look like."""


def whole_set(postgres: str | None) -> dict[str, str]:
    made = {name: secrets.token_hex(32) for name in KEY_NAMES}
    if postgres:
        made |= role_urls(f"{postgres}/{DATABASE}", {role: secrets.token_hex(32) for role in ROLES})
        made["POSTGRES_PASSWORD"] = secrets.token_hex(32)
    return made


def missing_from(kept: Mapping[str, str]) -> dict[str, str]:
    """Keys and URLs may be kept apart, so a set that has none of one kind is given none."""
    wanted = whole_set(None) if kept.keys() & KEY_NAMES else {}
    if model := kept.get(url_name(_MODEL), "").strip():
        wanted |= {url_name(role): _url_like(model, role) for role in ROLES}
    return {name: value for name, value in wanted.items() if not kept.get(name, "").strip()}


def _url_like(model: str, role: str) -> str:
    """Where the services share a user of the operator's own naming, a new one shares it too."""
    parts = urlsplit(model)
    credentials, _, hosts = parts.netloc.rpartition("@")
    user = credentials.partition(":")[0]
    if f"jiule_{_MODEL}" not in user:
        return model
    user = user.replace(f"jiule_{_MODEL}", f"jiule_{role}")
    return parts._replace(netloc=f"{user}:{secrets.token_hex(32)}@{hosts}").geturl()


def values_in(secret: Object) -> dict[str, str]:
    encoded = (secret.get("data") or {}).items()
    return {name: base64.b64decode(value).decode(errors="replace") for name, value in encoded}


async def complete_secret(namespace: Namespace, name: str, postgres: str | None) -> list[str]:
    """Creates the Secret, or adds to it. Returns the names that are new."""
    try:
        secret = await namespace.get("secrets", name)
    except NotFound:
        made = whole_set(postgres)
        whole = {"metadata": {"name": name}, "stringData": made | _roles_script(made)}
        await namespace.create("secrets", whole)
        return list(made)
    kept = values_in(secret)
    made = missing_from(kept)
    change = {
        # So that a key which somebody has added meanwhile is not replaced.
        "metadata": {"resourceVersion": secret["metadata"]["resourceVersion"]},
        "stringData": made | _roles_script(kept | made),
    }
    await namespace.patch("secrets", name, change, "jiule")
    return list(made)


def _roles_script(values: Mapping[str, str]) -> dict[str, str]:
    """The evaluation server runs it at every start."""
    return {
        "roles.sql": "".join(f"{line};\n" for line in role_statements(passwords_in(values.get)))
    }
