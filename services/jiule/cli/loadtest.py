"""`jiule loadtest`."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jiule.cli.options import run
from jiule.cli.progress import progress_bar
from jiule.reports import html

if TYPE_CHECKING:
    from jiule.load.crowd import Record


def loadtest(
    url: Annotated[list[str], typer.Option(help="A gateway of your own. Repeat it for more.")],
    table: Annotated[str, typer.Option(help="The table's id.")] = "hall-1",
    players: Annotated[int, typer.Option(min=1, max=250_000)] = 1000,
    rounds: Annotated[int, typer.Option(min=1, max=20)] = 3,
    bets: Annotated[float, typer.Option(min=0.001, help="For each player in each round.")] = 1,
    out: Annotated[Path, typer.Option(help="The HTML report.")] = Path("loadtest.html"),
) -> None:
    """Sign up bots, bet on a schedule, and report how the table held up. Exits 1 if a bet is lost.

    The bots keep their accounts and grants. All come from this machine, so raise the limits by
    address first.
    """
    from jiule.load.crowd import Plan
    from jiule.load.run import run_load

    urls = [one.rstrip("/") for one in url]
    out.touch()
    with progress_bar("Signing up") as progress:
        tokens = run(_sign_up(urls[0], table, players, progress))
    totals = {"seated": players, "answered": int(players * bets * rounds)}
    with progress_bar("Seating, then betting") as progress:
        plan = Plan(urls, table, rounds, bets)
        records = run(run_load(plan, tokens, lambda kind, done: progress(done, totals[kind])))
    lost = sum(one.outcomes[bad] for one in records for bad in ("lost", "doubled", "unanswered"))
    accepted = sum(one.outcomes["accepted"] for one in records)
    summary = (
        f"{players:,} players, {accepted:,} bets accepted, {lost} lost, doubled or unanswered."
    )
    out.write_text(_report(records, summary, good=not lost), encoding="utf-8")
    print(summary, f"See {out}")
    raise typer.Exit(bool(lost))


async def _sign_up(
    url: str, table: str, count: int, progress: Callable[[int, int], None]
) -> list[str]:
    import aiohttp

    from jiule.client.web import request, sign_up

    tokens, wanted = list[str](), iter(range(count))

    async def sign_up_some(http: aiohttp.ClientSession) -> None:
        for _ in wanted:
            tokens.append((await sign_up(http, url, None, bot=True))["token"])
            progress(len(tokens), count)

    async with aiohttp.ClientSession() as http:
        await request(http, "GET", f"{url}/v1/tables/{table}")
        await asyncio.gather(*(sign_up_some(http) for _ in range(8)))
    return tokens


def _report(records: list["Record"], summary: str, *, good: bool) -> str:
    from jiule.load.run import percentile

    def ms(values: list[float], share: float) -> int:
        return round(1000 * percentile(values, share))

    by_second = defaultdict(list)
    for due, waited in (pair for record in records for pair in record.acknowledged):
        by_second[int(due)].append(waited)
    seconds = [
        by_second[at] for at in range(min(by_second, default=0), max(by_second, default=0) + 1)
    ]
    rows = [
        (
            ", ".join(f"{count:,} {name}" for name, count in one.outcomes.items() if count),
            ms([waited for _, waited in one.acknowledged], 0.99),
            round(1000 * one.late.get("betting", 0)),
            ms(one.results, 1),
        )
        for one in records
    ]
    head = (
        "A round's bets",
        "Acknowledged, p99",
        "Betting opened late by",
        "Last result after the close",
    )
    parts = [
        html.verdict(summary, good=good),
        html.section(
            "Rounds", "In ms. The last two need this machine's clock to match the server's."
        ),
        html.table(head, rows),
        html.section("Time to acknowledge", "In ms, from when each bet was due to be sent."),
        html.lines({f"p{n}": [ms(one, n / 100) for one in seconds] for n in (50, 99)}, "seconds"),
        html.section("Bets a second", "A third of them come in a round's last two seconds."),
        html.lines({"bets": [len(one) for one in seconds]}, "seconds"),
    ]
    return html.page("Jiule: a load test", parts)
