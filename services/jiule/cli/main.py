"""The commands, and how their failures are shown."""

import os
import sys
from typing import Annotated

import typer

from jiule.cli import archive, check, config, database, keys, loadtest, serving, watch
from jiule.cli.fairness import judge, rng_report, verify
from jiule.cli.operator import admin
from jiule.runtime.errors import NotFound, SetupError, Unavailable
from jiule.runtime.identity import VERSION

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        print("jiule", VERSION)
        raise typer.Exit


@app.callback()
def _jiule(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A server for 九乐两张, two-card Pai Gow played for virtual coins."""


app.command()(serving.up)
app.command()(serving.serve)
app.command()(admin.console)
app.command()(watch.watch)
app.command()(verify.verify)
app.command("judge")(judge.judge_deals)
app.command()(rng_report.rng_report)
app.command()(database.audit)
app.command()(archive.archive)
app.command()(archive.search_archive)
app.command()(database.recover)
app.command()(database.retire)
app.command()(database.roles)
app.command("secrets")(keys.make_secrets)
app.command()(check.check)
app.command()(loadtest.loadtest)
app.add_typer(config.app, name="config")
app.add_typer(admin.app, name="admin")


def main() -> None:
    # gRPC would log every connection that it ends, and wait for its threads before each fork.
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    try:
        app(prog_name="jiule")
    except (SetupError, Unavailable, NotFound, OSError) as error:
        print(f"jiule: {error}", file=sys.stderr)
        sys.exit(2)
