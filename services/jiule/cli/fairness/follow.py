"""`jiule verify --follow`."""

import asyncio
import re
import signal
from collections import deque
from collections.abc import Coroutine, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Final, TextIO

import aiohttp

from jiule.cli.fairness.proofs import entries_in, table_in
from jiule.cli.options import check_writable
from jiule.client.web import new_session, request
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import SetupError
from jiule.runtime.process.service import cancel
from jiule.v1 import game_pb2
from jiule.witness.entries import Entry, Trust, faults_in, ms_before_beacon, was_missed, write_entry
from jiule.witness.follower import ROUNDS_KEPT, Fault, Follower
from jiule.witness.seat import watch_for_ever
from jiule.witness.verifier import Tally

_CLOCKS_APART_MS: Final = 1000
_SILENCE_SECONDS: Final = 5

_say = partial(print, flush=True)


async def follow(source: str, trust: Trust, log: Path | None, rounds: int | None) -> bool:
    """Returns whether every round held."""
    url, table_id = table_in(source)
    log = log or Path(re.sub(r"[^\w.-]+", "-", f"witness-{url.split('//')[1]}-{table_id}.jsonl"))
    check_writable(log)
    logged = deque(_rounds_in(log, table_id), maxlen=ROUNDS_KEPT)
    earlier = [one for one in logged if not (one.recorded_faults or any(faults_in(one, trust)))]
    async with new_session() as http:
        table_url = f"{url}/v1/tables/{table_id}"
        # A wrong address is an error now. From here on, a server that is away is waited for.
        await _compare_clocks(http, table_url)
        follower = Follower(
            table_id,
            trust,
            lambda round: request(http, "GET", f"{table_url}/rounds/{round}/proof"),
            earlier,
        )
        going_on = f", going on from round {earlier[-1].round}" if earlier else ""
        _say(f"following {table_id!r}, and logging to {log}{going_on}. Ctrl-C stops it.")
        tally = Tally(trust)
        with log.open("a", encoding="utf-8") as file:
            try:
                await _until_stopped(
                    _watch(url, table_id, follower), _check(follower, trust, tally, file, rounds)
                )
            except Fault as fault:
                print(
                    write_entry(_for_the_log(fault.entry, trust), **fault.evidence),
                    file=file,
                    flush=True,
                )
                for remark in tally.remarks():
                    _say(remark)
                for reason in fault.entry.recorded_faults:
                    _say(f"FAILED {table_id!r} round {fault.entry.round}: {reason}")
                _say(f"the evidence is the last line of {log}")
                return False
    _say(*tally.remarks(), tally.all_hold(), sep="\n")
    return True


def _rounds_in(log: Path, table_id: str) -> Iterator[Entry]:
    if not log.exists() or not log.stat().st_size:
        return
    for entry in entries_in(str(log)):
        if entry.witnessed is None:
            raise SetupError(f"{log}: it is not a witness's log, so give --log another file")
        if entry.table_id == table_id:
            yield entry


def _for_the_log(entry: Entry, trust: Trust) -> Entry:
    """Leaves out the faults that any check finds again, since a wrong --key may be the cause."""
    found_again = set(faults_in(entry, trust)) if entry.proof else set()
    faults = tuple(one for one in entry.recorded_faults if one not in found_again)
    return replace(entry, recorded_faults=faults)


async def _compare_clocks(http: aiohttp.ClientSession, table_url: str) -> None:
    before_ms, state = now_ms(), await request(http, "GET", table_url)
    server_ms = str(state.get("serverTimeMs")) if isinstance(state, dict) else ""
    if not server_ms.isdecimal():
        raise SetupError(f"{table_url} is not a Jiule table")
    if not before_ms - _CLOCKS_APART_MS < int(server_ms) < now_ms() + _CLOCKS_APART_MS:
        apart = abs(now_ms() - int(server_ms)) / 1000
        _say(f"this machine's clock, which times what arrives, is {apart:.1f} s from the server's")


async def _until_stopped(*work: Coroutine[Any, Any, None]) -> None:
    """Runs them until one ends, or a signal comes."""
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    tasks = [asyncio.ensure_future(one) for one in (*work, stopping.wait())]
    try:
        await next(iter(asyncio.as_completed(tasks)))
    finally:
        await cancel(*tasks)


async def _watch(url: str, table_id: str, follower: Follower) -> None:
    silence: asyncio.TimerHandle | None = None

    def see(state: game_pb2.TableState) -> None:
        nonlocal silence
        follower.see(state, now_ms())
        if silence:
            silence.cancel()
        if not (state.paused or state.retired):
            seconds = max(0, state.phase_ends_at_ms - state.server_time_ms) / 1000
            words = f"nothing has come since round {state.round}; still trying"
            silence = asyncio.get_running_loop().call_later(seconds + _SILENCE_SECONDS, _say, words)

    await watch_for_ever(url, table_id, see, _say)


async def _check(
    follower: Follower, trust: Trust, tally: Tally, log: TextIO, rounds: int | None
) -> None:
    witnessed = 0
    while witnessed != rounds:
        if (entry := await follower.next_round()) is None:
            _say("the table is retired, so no round follows")
            return
        print(write_entry(entry), file=log, flush=True)
        tally.add(entry)
        witnessed += not was_missed(entry)
        _say(f"round {entry.round} holds{_timing_of(entry, trust)}")


def _timing_of(entry: Entry, trust: Trust) -> str:
    assert entry.witnessed is not None
    assert entry.proof is not None
    if was_missed(entry):
        return ", but was missed: its commitment and seal were not both seen to arrive"
    closes_at_ms = entry.proof.commitment.terms.closes_at_ms
    before = (closes_at_ms - entry.witnessed.commitments[0].at_ms) / 1000
    after = (entry.witnessed.seals[0].at_ms - closes_at_ms) / 1000
    timing = f": committed {before:.1f} s before the close, and sealed {after:.2f} s after it"
    ahead_ms = ms_before_beacon(entry, trust.beacon_chain)
    if ahead_ms is None:
        return timing
    if ahead_ms > 0:
        return f"{timing}, {ahead_ms / 1000:.1f} s before its beacon"
    return f"{timing}, too late for its beacon, so its timing is unproved"
