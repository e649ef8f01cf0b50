"""What this release needs and a cluster lacks, each with the command that makes it.

Helm shows a hook's log as one quoted string, so the commands have no quotes that it would escape.
"""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from jiule.runtime.errors import SetupError
from jiule.runtime.identity import VERSION
from jiule.runtime.postgres.roles import ROLES, trouble_with, url_name
from jiule.runtime.settings.secrets import KEY_NAMES, Secrets

_OTHERS: Final = Path("/var/run/jiule")
"""Where the chart mounts the other Secrets that the pods need, as SECRET/KEY."""


@dataclass(frozen=True, slots=True)
class Needs:
    secrets: Secrets
    namespace: str
    keys_secret: str
    urls_secret: str
    others: Sequence[str]

    def lacking_secrets(self) -> Iterator[str]:
        lacking: dict[str, list[str]] = {}
        for secret, names in (
            (self.keys_secret, KEY_NAMES),
            (self.urls_secret, [url_name(role) for role in ROLES]),
        ):
            if not (absent := [name for name in names if not self.secrets.find(name)]):
                continue
            if len(absent) == len(names):
                yield f"The Secret {secret} does not exist, or has nothing such as {absent[0]}."
            else:
                lacking.setdefault(secret, []).extend(absent)
        for secret, absent in lacking.items():
            yield (
                f"The Secret {secret} lacks {', '.join(absent)}. This adds what it lacks, "
                f"and changes nothing that it has:\n\n"
                f"    {self._kubectl} get secret {secret} -o json | jiule secrets --missing"
                f" | {self._kubectl} patch secret {secret} --patch-file /dev/stdin"
            )
        for name in filter(self.secrets.find, KEY_NAMES):
            try:
                self.secrets.keys(name)
            except SetupError as error:
                yield f"In the Secret {self.keys_secret}, {error}."
        for other in self.others:
            if not (_OTHERS / other).exists():
                yield "The values name the Secret {}, which has no {}.".format(*other.split("/"))

    async def lacking_roles(self) -> list[str]:
        """Raises Unavailable if PostgreSQL does not answer."""
        checks = (trouble_with(role, self.secrets.find(url_name(role))) for role in ROLES)
        found = dict(zip(ROLES, await asyncio.gather(*checks), strict=True))
        if not (troubles := {role: trouble for role, trouble in found.items() if trouble}):
            return []
        lines = [f"The role jiule_{role} {trouble}." for role, trouble in troubles.items()]
        lines.append(
            "With an administrator's URL in JIULE_DATABASE_URL, this makes what is missing. "
            "The other roles keep their passwords:\n"
        )
        urls = (
            f"{name}=$({self._kubectl} get secret {self.urls_secret}"
            f" -o jsonpath={{.data.{name}}} | base64 -d)"
            for name in map(url_name, troubles)
        )
        return ["\n".join([*lines, f"    {' '.join(urls)} jiule roles"])]

    @property
    def _kubectl(self) -> str:
        return f"kubectl -n {self.namespace}"


def refusal(lacks: Sequence[str]) -> SetupError:
    start = f"release {VERSION} cannot start here yet, so nothing was stopped."
    end = f"Use the `jiule` command of release {VERSION}, and then upgrade again."
    return SetupError("\n\n".join([start, *lacks, end]))
