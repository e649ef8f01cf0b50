"""Prints what the installed version offers: each command and flag, and whether it is required."""

import json

import typer

from jiule.cli.main import app


def commands(command, path="jiule"):
    for place, one in enumerate(p for p in command.params if p.param_type_name == "argument"):
        yield f"{path} <argument {place}>", one.required
    for one in (p for p in command.params if p.param_type_name == "option"):
        yield from ((f"{path} {flag}", one.required) for flag in one.opts)
    yield path, False
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


print(json.dumps(dict(commands(typer.main.get_command(app)))))
