"""`jiule secrets`."""

import base64
import json
import os
import secrets
import urllib.error
import urllib.request
from pathlib import Path
from typing import Annotated, Final

import typer

from jiule.runtime.errors import SetupError
from jiule.runtime.identity import HEADERS
from jiule.runtime.tls import trusting

_ACCOUNT: Final = Path("/var/run/secrets/kubernetes.io/serviceaccount")


def make_secrets(
    postgres: Annotated[
        str | None, typer.Option(help="Also make passwords, for a new server at this host:port.")
    ] = None,
    kubernetes: Annotated[
        str | None, typer.Option(help="From a pod, create this Secret, unless it exists.")
    ] = None,
) -> None:
    """Make every key that the services need, and print them as an environment file."""
    from jiule.runtime.postgres.roles import DATABASE, ROLES, role_statements, role_urls
    from jiule.runtime.settings.secrets import KEY_NAMES

    made = {name: secrets.token_hex(32) for name in KEY_NAMES}
    if postgres:
        passwords = {role: secrets.token_hex(32) for role in ROLES}
        made |= role_urls(f"{postgres}/{DATABASE}", passwords)
        made["POSTGRES_PASSWORD"] = secrets.token_hex(32)
        if kubernetes:
            made["roles.sql"] = "".join(f"{line};\n" for line in role_statements(passwords))
    if kubernetes:
        print(f"the Secret {kubernetes}", "was created" if _create(kubernetes, made) else "is kept")
    else:
        print("\n".join(f"{name}={value}" for name, value in made.items()))


def _create(name: str, values: dict[str, str]) -> bool:
    """It needs only the right to create: it can neither read a Secret nor replace one."""
    if not (host := os.environ.get("KUBERNETES_SERVICE_HOST")):
        raise SetupError("--kubernetes works only inside a pod")
    place = f"[{host}]" if ":" in host else host
    place += f":{os.environ.get('KUBERNETES_SERVICE_PORT', '443')}"
    data = {key: base64.b64encode(value.encode()).decode() for key, value in values.items()}
    request = urllib.request.Request(
        f"https://{place}/api/v1/namespaces/{(_ACCOUNT / 'namespace').read_text()}/secrets",
        json.dumps({"metadata": {"name": name}, "data": data}).encode(),
        {
            **HEADERS,
            "Authorization": f"Bearer {(_ACCOUNT / 'token').read_text()}",
            "Content-Type": "application/json",
        },
    )
    trust = trusting(_ACCOUNT / "ca.crt")
    try:
        urllib.request.urlopen(request, timeout=20, context=trust).close()
    except urllib.error.HTTPError as error:
        if error.code == 409:
            return False
        raise SetupError(f"cannot create the Secret {name}: {error}") from None
    return True
