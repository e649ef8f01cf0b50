"""`jiule pre-upgrade`, which the chart runs as a hook."""

import asyncio
import os
import signal
from pathlib import Path
from typing import Annotated

import typer

from jiule.cli.options import Config, run
from jiule.runtime.errors import SetupError


def pre_upgrade(
    release: Annotated[str, typer.Option(help="Helm's name for it.")],
    image: Annotated[str, typer.Option(help="The one that the pods are to run.")],
    keys_secret: Annotated[str, typer.Option()],
    urls_secret: Annotated[str, typer.Option()],
    need: Annotated[list[str] | None, typer.Option(metavar="SECRET/KEY")] = None,
    config: Config = None,
) -> None:
    """The chart's hook: check the settings, keys and roles, then stop another release's pods."""
    from jiule.chart import needs, upgrade
    from jiule.chart.kubernetes import own_namespace
    from jiule.chart.workloads import Workloads
    from jiule.cli.config import checked_settings
    from jiule.runtime.settings.secrets import Secrets

    try:
        if (logo := checked_settings(config).brand.logo_file) and not Path(logo).is_file():
            raise SetupError(f"brand.logo_file: pods.volumeMounts gives the pods no {logo}")
    except SetupError as error:
        raise needs.refusal([f"Correct `config` in the values:\n{error}"]) from None
    secrets = Secrets(os.environ)

    async def work() -> str:
        if task := asyncio.current_task():
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        async with own_namespace() as namespace:
            wanted = needs.Needs(secrets, namespace.name, keys_secret, urls_secret, need or ())
            admin_url = secrets.find("JIULE_EVALUATION_DATABASE_URL")
            return await upgrade.prepare(Workloads(namespace, release), wanted, image, admin_url)

    print(run(work()))
