"""Reads proofs from files and from tables' URLs."""

import json
import re
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from http.client import HTTPException

from jiule.cli.json_files import values_in
from jiule.fairness.proof import Proof, read_proof
from jiule.runtime.errors import SetupError


def proofs_in(source: str) -> Iterator[Proof]:
    """A source with none is an error."""
    found = False
    for place, value in _fetched(source) if re.match("https?://", source) else _filed(source):
        try:
            proof = read_proof(value)
        except ValueError as error:
            raise SetupError(f"{source}: {place}: {error}") from None
        found = True
        yield proof
    if not found:
        raise SetupError(f"{source}: it holds no proof")


def _filed(name: str) -> Iterator[tuple[str, object]]:
    return ((f"line {line}", value) for line, value in values_in(name))


def _fetched(url: str) -> Iterator[tuple[str, object]]:
    """One proof's URL, a table's in the API, or a table's as the browser shows it."""
    if re.search(r"/rounds/\d+/proof/?$", url):
        yield from (("its answer", value) for value in _get(url.rstrip("/")))
        return
    url = re.sub(r"/?#/table/", "/v1/tables/", url.rstrip("/"))
    if not re.search(r"/v1/tables/[^/]+$", url):
        raise SetupError(f"{url}: a table's URL looks like https://host/v1/tables/hall-1")
    first = 1
    while page := _get(f"{url}/proofs?from={first}"):
        yield from ((f"round {first + number}", value) for number, value in enumerate(page))
        last = page[-1].get("round") if isinstance(page[-1], dict) else None
        if not isinstance(last, int) or last < first:
            raise SetupError(f"{url}: it does not list its rounds in order")
        first = last + 1


def _get(url: str) -> list[object]:
    for tries_left in reversed(range(5)):
        try:
            with urllib.request.urlopen(url, timeout=20) as answer:
                return [json.loads(line) for line in answer.read(16 << 20).splitlines()]
        except urllib.error.HTTPError as error:
            if error.code not in (429, 503) or not tries_left:
                raise SetupError(f"{url}: {error}") from None
            time.sleep(1)
        except (OSError, ValueError, HTTPException, RecursionError) as error:
            raise SetupError(f"{url}: {error}") from None
    return []
