"""Importing this does the work that every run of the `jiule` command would begin with."""

import functools
import gc
import importlib
import pkgutil

import typer.main

from jiule.cli import main

for name in ("cli", "client", "audit", "archive", "witness", "local"):
    package = importlib.import_module(f"jiule.{name}")
    for module in pkgutil.walk_packages(package.__path__, f"jiule.{name}."):
        importlib.import_module(module.name)

main.application = functools.cache(main.application)
typer.main.get_command = functools.cache(typer.main.get_command)
for name in main.COMMANDS:
    typer.main.get_command(main.application(name))
gc.freeze()
