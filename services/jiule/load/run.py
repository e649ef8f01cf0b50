"""Spreads players over processes, each under the limit on open files, and gathers what they saw."""

import asyncio
import gc
import multiprocessing
import os
import resource
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Final

import uvloop

from jiule.load.crowd import Crowd
from jiule.load.plan import Plan, Record
from jiule.runtime.errors import SetupError

_PLAYERS_A_PROCESS: Final = 15_000
_SILENCE_SECONDS: Final = 600


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))] if values else 0.0


async def run_load(
    plan: Plan, tokens: Sequence[str], progress: Callable[[str, int], None] = lambda *_: None
) -> list[Record]:
    """`progress` is told how many are "seated", and then how many bets are "answered"."""
    context = multiprocessing.get_context("spawn")
    counts = {"seated": 0, "answered": 0}
    pipes, workers = [], []

    async def hear(pipe: Connection) -> Any:
        while await asyncio.to_thread(pipe.poll, _SILENCE_SECONDS):
            kind, value = pipe.recv()
            if kind == "trouble":
                raise SetupError(value)
            if kind not in counts:
                return value
            counts[kind] += value
            progress(kind, counts[kind])
        raise SetupError("the load test has stalled")

    try:
        for share in _shares(plan, tokens):
            ours, theirs = context.Pipe()
            workers.append(context.Process(target=_work, args=(plan, share, theirs), daemon=True))
            workers[-1].start()
            theirs.close()
            pipes.append(ours)
        await asyncio.gather(*map(hear, pipes))
        starts_at = time.time() + 0.5
        for pipe in pipes:
            pipe.send(starts_at)
        return _merged(await asyncio.gather(*map(hear, pipes)))
    finally:
        for worker in workers:
            worker.kill()
            worker.join()


def _shares(plan: Plan, tokens: Sequence[str]) -> Iterator[list[tuple[int, str]]]:
    """No process serves two gateways, so that one's troubles are not measured at another."""
    for url in dict.fromkeys(plan.urls):
        own = [one for one in enumerate(tokens) if plan.url_of(one[0]) == url]
        count = -(-len(own) // _PLAYERS_A_PROCESS)
        yield from (own[start::count] for start in range(count))


def _merged(shares: Sequence[dict[int, Record]]) -> list[Record]:
    rounds: dict[int, Record] = {}
    for round, part in (item for share in shares for item in share.items()):
        whole = rounds.setdefault(round, Record())
        whole.outcomes.update(part.outcomes)
        whole.fetched.update(part.fetched)
        whole.states += part.states
        for name in ("acknowledged", "results", "returns", "steady"):
            getattr(whole, name).extend(getattr(part, name))
        whole.late |= {step: min(by, whole.late.get(step, by)) for step, by in part.late.items()}
        whole.latest |= {
            step: max(by, whole.latest.get(step, by)) for step, by in part.latest.items()
        }
    return [rounds[round] for round in sorted(rounds)]


def _work(plan: Plan, tokens: list[tuple[int, str]], pipe: Connection) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    gc.disable()

    async def report(crowd: Crowd, seated: list[int]) -> None:
        told = {"seated": 0, "answered": 0}
        while (parent := multiprocessing.parent_process()) and parent.is_alive():
            answered = sum(len(record.acknowledged) for record in crowd.view.records.values())
            for kind, now in (("seated", len(seated)), ("answered", answered)):
                if now > told[kind]:
                    pipe.send((kind, now - told[kind]))
                    told[kind] = now
            if crowd.view.trouble:
                pipe.send(("trouble", crowd.view.trouble))
            await asyncio.sleep(0.2)

    async def report_then_exit(crowd: Crowd, seated: list[int]) -> None:
        """Nothing goes on loading a server once the command has gone."""
        with suppress(OSError):
            await report(crowd, seated)
        os._exit(1)

    async def main() -> None:
        crowd, seated = Crowd(plan, tokens), list[int]()
        crowd.view.spawn(report_then_exit(crowd, seated))
        await crowd.sit_down(seated.append)
        pipe.send(("ready", None))
        pipe.send(("records", await crowd.play(await asyncio.to_thread(pipe.recv))))

    uvloop.run(main())
