"""`jiule admin`: a command for each operation of the operator API."""

import inspect
import json
import os
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, urlencode

import typer

from jiule.cli.answers import show
from jiule.cli.options import DEFAULT_DATA, run
from jiule.gateway.admin.operations import OPERATIONS, Operation, Parameter
from jiule.runtime.errors import SetupError
from jiule.runtime.settings.secrets import Secrets

app = typer.Typer(
    no_args_is_help=True,
    help="Use the operator API: that of `jiule up`, or JIULE_ADMIN_URL with JIULE_ADMIN_TOKEN.",
)


@app.command("new-token")
def new_token() -> None:
    """Make an operator's token, and its hash for the settings."""
    from jiule.runtime.settings.operators import hash_of

    token = secrets.token_hex(32)
    print(f"token: {token}\ntoken_sha256: {hash_of(token)}")


@app.command("openapi")
def openapi() -> None:
    """Print the API's OpenAPI document."""
    from jiule.gateway.admin.openapi import document

    print(json.dumps(document(), indent=1))


def _target(data: Path | None) -> tuple[str, str]:
    from jiule.local.data_folder import DataFolder

    if data is None and (url := os.environ.get("JIULE_ADMIN_URL")):
        return url.rstrip("/"), Secrets(os.environ).get("JIULE_ADMIN_TOKEN")
    folder = DataFolder(data or DEFAULT_DATA)
    if url := folder.read("running.json").get("admin_url"):
        return url, folder.secrets()["operator"]
    raise SetupError(f"no `jiule up` is running in {folder.path}, and JIULE_ADMIN_URL is not set")


async def _call(operation: Operation, given: dict[str, Any], url: str, token: str) -> Any:
    import aiohttp

    from jiule.client.web import raise_for_problem, request

    fields = {p.key: given[p.name] for p in operation.parameters if given[p.name] is not None}
    in_path = {p.key: fields.pop(p.key) for p in operation.parameters if operation.in_path(p)}
    url += operation.path.format(**{key: quote(str(v), safe="") for key, v in in_path.items()})
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(sock_read=60)) as http:
        if operation.method == "POST":
            return await request(http, "POST", url, fields, token)
        url += f"?{urlencode(fields)}"
        if operation.response:
            return await request(http, "GET", url, None, token)
        try:
            async with http.get(url, headers={"Authorization": f"Bearer {token}"}) as answer:
                await raise_for_problem(answer)
                async for part in answer.content.iter_any():
                    sys.stdout.buffer.write(part)
        except aiohttp.ClientError as error:
            raise SetupError(f"the export is not whole: {error}") from None
        return None


def _parameter(operation: Operation, one: Parameter) -> inspect.Parameter:
    flag = "--" + one.name.replace("_", "-")
    how = (
        typer.Argument(help=one.help)
        if operation.in_path(one)
        else typer.Option(flag, help=one.help)
    )
    default = inspect.Parameter.empty if one.required else None
    return _keyword(one.name, one.kind if one.required else one.kind | None, how, default)


def _keyword(name: str, kind: Any, how: Any, default: Any) -> inspect.Parameter:
    annotation: Any = Annotated[kind, how]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _command(operation: Operation) -> Callable[..., None]:
    def command(as_json: bool, data: Path | None, **given: Any) -> None:
        answer = run(_call(operation, given, *_target(data)))
        if answer is not None and as_json:
            print(json.dumps(answer, ensure_ascii=False))
        elif answer is not None:
            show(answer)

    parameters = [
        *(_parameter(operation, one) for one in operation.parameters),
        _keyword("as_json", bool, typer.Option("--json", help="Print the API's answer."), False),
        _keyword("data", Path | None, typer.Option(help="The folder of `jiule up`."), None),
    ]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {one.name: one.annotation for one in parameters}
    return command


for _operation in OPERATIONS:
    app.command(_operation.name, help=_operation.summary)(_command(_operation))
