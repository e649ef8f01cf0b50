"""What a benchmark measures, and how it is printed."""

import statistics
from dataclasses import dataclass


def spread(values, unit="", digits=0):
    """The median, and the range."""
    low, middle, high = (f"{f(values):,.{digits}f}" for f in (min, statistics.median, max))
    return f"{middle}{unit} ({low} to {high})"


@dataclass
class Figure:
    """Repeated measurements of one thing. Those with the same label are compared."""

    label: str
    values: list
    unit: str = ""
    digits: int = 0

    def __str__(self):
        return f"{self.label}: {self.spread()}"

    def spread(self):
        return spread(self.values, self.unit, self.digits)


def in_ms(label, seconds, digits=0):
    return Figure(label, [1000 * one for one in seconds], " ms", digits)


def pooled(figures):
    """By label, with the values of every turn."""
    by_label = {}
    for one in figures:
        whole = by_label.setdefault(one.label, Figure(one.label, [], one.unit, one.digits))
        whole.values.extend(one.values)
    return by_label


def comparison(todays, others, commit):
    """The lines of a Markdown table."""
    yield f"| Figure | Today | {commit} | Ratio |\n|---|---|---|---|"
    others = pooled(others)
    for label, today in pooled(todays).items():
        if before := others.get(label):
            ours, theirs = statistics.median(today.values), statistics.median(before.values)
            ratio = f"{ours / theirs:.2f}" if theirs else ""
            yield f"| {label} | {today.spread()} | {before.spread()} | {ratio} |"
