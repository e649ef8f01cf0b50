"""`jiule up` and `jiule serve`."""

import asyncio
import os
import shlex
import shutil
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Final

import typer

from jiule.cli.options import DEFAULT_DATA, Config, FolderConfig, Level, LogLevel, run, tune_process
from jiule.runtime.errors import SetupError

_PORTS: Final = {
    "gateway": (8080, 9100),
    "table": (7101, 9101),
    "dealer": (7102, 9102),
    "wallet": (7103, 9103),
    "audit": (0, 9104),
    "office": (8081, 9105),
}
"""For its API, and for its metrics."""
_COPY: Final = """The tables are halted, because this data folder is a copy.
  If play went on after it was made, run this, and then start again: {recover}
  If it has only moved: {recover} --nothing-lost"""


class Name(StrEnum):
    TABLE = "table"
    DEALER = "dealer"
    WALLET = "wallet"
    GATEWAY = "gateway"
    OFFICE = "office"
    AUDIT = "audit"


def up(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8080,
    data: Annotated[Path, typer.Option(help="Where all is kept.", metavar="DIR")] = DEFAULT_DATA,
    config: FolderConfig = None,
    bots: Annotated[int, typer.Option(min=0, max=5000, help="How many bots play.")] = 0,
    kafka: Annotated[
        bool, typer.Option("--kafka", help="Run each service apart, with Apache Kafka.")
    ] = False,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets phones on the LAN in.")] = "127.0.0.1",
    admin_port: Annotated[
        int,
        typer.Option(min=0, max=65535, help="The console's port, on loopback. 0 keeps the last."),
    ] = 0,
    log_level: Level = LogLevel.WARNING,
    top_up: Annotated[
        bool, typer.Option("--top-up", help="Give a daily top-up, if the settings have none.")
    ] = False,
) -> None:
    """Run everything on this machine."""
    import structlog

    from jiule.local import last_run
    from jiule.local.bots import run_bots
    from jiule.local.data_folder import DataFolder
    from jiule.local.stack import Options, whole_stack
    from jiule.runtime.process.logs import configure_logs
    from jiule.runtime.process.service import Lifetime
    from jiule.runtime.settings.model import TopUpSettings
    from jiule.runtime.settings.risks import risks_in

    configure_logs(log_level)
    choice = last_run.settings_for(folder := DataFolder(data), config)
    settings = choice.settings
    if top_up and settings.daily_top_up is None:
        offer = TopUpSettings(coins=1_000_000, below=10_000)
        settings = settings.model_copy(update={"daily_top_up": offer})
    options = Options(host, port, admin_port, kafka, log_level)

    async def work(lifetime: Lifetime) -> None:
        async with whole_stack(settings, choice, folder, options, lifetime) as stack:
            tune_process(many_sockets=True)
            warnings = (f"warning: {key}: {why}" for key, why in risks_in(settings, apart=False))
            for line in filter(None, (stack.remark, *warnings)):
                print(line, file=sys.stderr, flush=True)
            if stack.is_copy:
                print(_COPY.format(recover=_command("recover", data)), file=sys.stderr, flush=True)
            print(f"ready {stack.url}", flush=True)
            print(
                f"console {stack.admin_url} (to sign in, run: {_command('console', data)})",
                flush=True,
            )
            if stack.brokers:
                print(f"kafka {','.join(stack.brokers)}", flush=True)
            if stack.table_ids:
                await run_bots(stack.url, stack.table_ids, bots, folder, structlog.get_logger())
            await asyncio.Event().wait()

    async def main() -> None:
        lifetime = Lifetime()
        lifetime.stop_on_signals()
        await lifetime.run(work(lifetime))

    run(main())


def _command(name: str, data: Path) -> str:
    """The command as it can be typed here, where `make run` leaves `jiule` off the path."""
    own, program = Path(sys.executable).with_name("jiule"), "jiule"
    if own.exists() and shutil.which("jiule") != str(own):
        program = str(own).removeprefix(f"{Path.cwd()}/")
    return shlex.join([program, name, *["--data", str(data)] * (data != DEFAULT_DATA)])


def serve(
    name: Annotated[Name, typer.Argument(metavar="table|dealer|wallet|gateway|office|audit")],
    config: Config = None,
    listen: Annotated[str | None, typer.Option(help="host:port for its API.")] = None,
    ops: Annotated[
        str | None,
        typer.Option(help="host:port for metrics and health. Its default port is 9100 to 9105."),
    ] = None,
    advertise: Annotated[
        str | None, typer.Option(help="host:port at which others reach this table replica.")
    ] = None,
    log_level: Level = LogLevel.INFO,
) -> None:
    """Run one service. docs/settings.md lists the secrets that each needs."""
    from jiule.bootstrap import ON_KAFKA, running
    from jiule.runtime.events.bus import MemoryBus
    from jiule.runtime.process.logs import configure_logs
    from jiule.runtime.process.service import Addresses, Lifetime, Service
    from jiule.runtime.settings.file import load_settings
    from jiule.runtime.settings.model import split_address
    from jiule.runtime.settings.secrets import Secrets

    configure_logs(log_level)
    settings = load_settings(config)
    if not settings.kafka.servers and name in ON_KAFKA:
        raise SetupError("kafka.servers: name at least one broker in the settings")
    given = {"listen": listen, "ops": ops, "advertise": advertise}
    for flag, address in given.items():
        try:
            split_address(address or "any:0")
        except ValueError as error:
            raise SetupError(f"--{flag} {error}") from None
    usual_listen, usual_ops = (f"127.0.0.1:{port}" for port in _PORTS[name])
    addresses = Addresses(listen or usual_listen, ops or usual_ops, advertise)

    async def work(service: Service) -> None:
        async with running(service, MemoryBus()):
            tune_process(many_sockets=name == "gateway")
            await asyncio.Event().wait()

    async def main() -> None:
        lifetime = Lifetime()
        lifetime.stop_on_signals()
        service = Service(name.value, settings, Secrets(os.environ), addresses, lifetime)
        await lifetime.run(work(service))

    run(main())
