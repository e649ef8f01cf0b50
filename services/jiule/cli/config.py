"""`jiule config`: checks a settings file, and starts nothing."""

import sys
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Final

import typer

from jiule.cli.options import run
from jiule.runtime.errors import SetupError
from jiule.runtime.settings.file import load_settings
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.risks import risks_in

app = typer.Typer(no_args_is_help=True, help="Check a settings file, without starting anything.")

# It must fit in one HTTP header.
_LONGEST_TOKEN: Final = 8000

File = Annotated[Path, typer.Argument(help="The settings file.", metavar="FILE")]


class Command(StrEnum):
    UP = "up"
    SERVE = "serve"


def checked_settings(file: Path | None) -> Settings:
    from jiule.players.issuer import Issuer

    settings = load_settings(file)
    if settings.accounts.external:
        Issuer(settings.accounts.external)
    return settings


@app.command()
def check(
    file: File,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on any warning.")] = False,
    command: Annotated[
        Command | None,
        typer.Option(
            "--for", help="What will run it. Without this, serve if it has peers or Kafka servers."
        ),
    ] = None,
) -> None:
    """Validate the settings, and warn of choices that are risky in production."""
    settings = checked_settings(file)
    names_neighbours = settings.kafka.servers or "peers" in settings.model_fields_set
    command = command or (Command.SERVE if names_neighbours else Command.UP)
    risks = list(risks_in(settings, apart=command is Command.SERVE))
    for key, words in risks:
        print(f"warning: {key}: {words}")
    warnings = f"{len(risks) or 'no'} warning{'s' * (len(risks) != 1)}"
    print(f"{file} is valid, with {warnings} for `jiule {command}`")
    raise typer.Exit(strict and bool(risks))


@app.command()
def check_token(file: File) -> None:
    """Read one of your own site's JWTs from standard input, and say what a gateway makes of it."""
    from jiule.players.tokens import BadToken, Tokens

    settings = load_settings(file)
    if (external := settings.accounts.external) is None:
        raise SetupError(f"{file} has no accounts.external, so no outside token is accepted")
    token = sys.stdin.read().strip().removeprefix("Bearer ")
    if len(token) > (most := min(_LONGEST_TOKEN, settings.limits.frame_bytes - 100)):
        print(f"refused: it has {len(token)} characters, and {most} fit. Leave some claims out")
        raise typer.Exit(1)
    try:
        claims = run(Tokens([], external).read(token))
    except BadToken as error:
        print(f"refused: {error.cause or error}")
        raise typer.Exit(1) from None
    until = datetime.fromtimestamp(min(claims.expires_at_ms // 1000, 2**37), UTC)
    name = f"the name {claims.name!r}" if claims.name else "no name"
    print(f"accepted: the sub {claims.subject!r}, with {name}, until {until:%Y-%m-%d %H:%M:%S} UTC")
