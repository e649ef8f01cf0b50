"""What a load test comes to, in a line and as a page."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from jiule.load.plan import Record
from jiule.load.run import percentile
from jiule.reports import html


def verdict_of(records: Sequence[Record]) -> tuple[str, bool]:
    """The table held up if it took bets, lost none, and got to each before the close."""
    outcomes = sum((one.outcomes for one in records), Counter[str]())
    wrong = outcomes["lost"] + outcomes["doubled"] + outcomes["unanswered"]
    refused = Counter({name: n for name, n in outcomes.items() if name.startswith("REFUSAL_")})
    summary = f"{outcomes['accepted']:,} bets accepted, {wrong:,} lost, doubled or unanswered."
    if refused:
        summary += f" Refused: {_in_words(refused)}."
    return summary, bool(outcomes["accepted"]) and not wrong and not refused[
        "REFUSAL_BETTING_CLOSED"
    ]


def page_of(records: Sequence[Record], subject: str) -> str:
    by_second = defaultdict(list)
    for due, waited in (pair for record in records for pair in record.acknowledged):
        by_second[int(due)].append(waited)
    seconds = [
        by_second[at] for at in range(min(by_second, default=0), max(by_second, default=0) + 1)
    ]
    head = (
        "A round's bets",
        "Acknowledged, p99",
        "Betting opened late by",
        "Last result after the close",
    )
    rows = [
        (
            _in_words(one.outcomes),
            _ms([waited for _, waited in one.acknowledged], 0.99),
            round(1000 * one.late.get("betting", 0)),
            _ms(one.results, 1),
        )
        for one in records
    ]
    summary, good = verdict_of(records)
    parts = [
        html.verdict(summary, good=good),
        html.section("The run", subject),
        html.section(
            "Rounds", "In ms. The last two columns need this machine's clock to match the server's."
        ),
        html.table(head, rows),
        html.section("Time to acknowledge", "In ms, from when each bet was due to be sent."),
        html.lines({f"p{n}": [_ms(one, n / 100) for one in seconds] for n in (50, 99)}, "seconds"),
        html.section("Bets a second", "A third of them come in a round's last two seconds."),
        html.lines({"bets": [len(one) for one in seconds]}, "seconds"),
    ]
    return html.page("Jiule: a load test", parts)


def _ms(values: Sequence[float], share: float) -> int:
    return round(1000 * percentile(values, share))


def _in_words(outcomes: Counter[str]) -> str:
    return ", ".join(
        f"{count:,} {name.removeprefix('REFUSAL_').lower().replace('_', ' ')}"
        for name, count in (+outcomes).items()
    )
