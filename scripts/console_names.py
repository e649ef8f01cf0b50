"""Prints the server's powers, codes and actions as TypeScript, for the console's compiler."""

import json
from collections.abc import Iterable
from typing import get_args

from jiule.office.operations import OPERATIONS
from jiule.office.operations.operation import Deed
from jiule.rules.powers import POWERS, Power
from jiule.runtime.codes import Code, WarningCode
from jiule.runtime.settings.rooms import RoomSettings


def union(name: str, members: Iterable[str]) -> str:
    return f"export type {name} =" + "".join(f'\n  | "{one}"' for one in members) + ";"


powers = "".join(f"  {scope}: {json.dumps(sorted(own))},\n" for scope, own in POWERS.items())
deeds = "".join(
    f'  "{one.name}": {json.dumps(one.deed, ensure_ascii=False)},\n'
    for one in OPERATIONS
    if one.deed
)
print(
    "// Generated from the server's source by `make generate`.",
    union("Scope", POWERS),
    union("Power", Power),
    f"export const POWERS: Record<Scope, Power[]> = {{\n{powers}}};",
    union("ProblemCode", Code),
    union("WarningCode", WarningCode),
    union("Subject", get_args(Deed.__annotations__["about"])),
    f"export const DEEDS: Record<string, [Subject, string, string]> = {{\n{deeds}}};",
    union("RoomSetting", (key for key in RoomSettings.model_fields if key != "id")),
    sep="\n\n",
)
