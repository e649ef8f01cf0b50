"""Reads JSON as people really save it: one value, an array, JSON Lines or values run together."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from typing import IO, Final

from jiule.runtime.errors import SetupError

_CHUNK: Final = 1 << 16
_LARGEST_VALUE: Final = 64 << 20
# Files that were joined end to end have byte order marks in the middle.
_GAP: Final = re.compile(r"[\s\ufeff]*")


def values_in(name: str) -> Iterator[tuple[int, object]]:
    """Each value with its line, from a file, a `.gz` file, or standard input for `-`."""
    try:
        opener = gzip.open if name.endswith(".gz") else open
        with nullcontext(sys.stdin.buffer) if name == "-" else opener(name, "rb") as file:
            assert isinstance(file, io.BufferedReader | gzip.GzipFile)
            yield from read_values(file)
    except OSError as error:
        raise SetupError(f"{name}: {error.strerror or error}") from None
    except (EOFError, zlib.error):
        raise SetupError(f"{name}: it is cut short or damaged") from None
    except ValueError as error:
        raise SetupError(f"{name}: {error}") from None


def read_values(file: "io.BufferedReader | gzip.GzipFile") -> Iterator[tuple[int, object]]:
    """Holds one value at a time, however long the file. Raises ValueError with the cause."""
    text = _Text(io.TextIOWrapper(file, json.detect_encoding(file.peek(4))))
    try:
        while first := text.peek():
            if first != "[":
                yield text.line, text.value()
                continue
            text.skip(1)
            while text.peek() != "]":
                yield text.line, text.value()
                if text.peek() == ",":
                    text.skip(1)
                elif text.peek() != "]":
                    raise ValueError(f"line {text.line}: the array is broken or cut short")
            text.skip(1)
    except UnicodeError:
        raise ValueError("it is not UTF-8 or UTF-16 text") from None
    except RecursionError:
        raise ValueError(f"line {text.line}: it is nested too deeply") from None


class _Text:
    def __init__(self, file: IO[str]) -> None:
        self.line = 1
        self._file = file
        self._text = ""
        self._at = 0
        self._decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)

    def peek(self) -> str:
        """Skips a gap, and returns the next character, or "" at the end."""
        while True:
            gap = _GAP.match(self._text, self._at)
            self.skip(len(gap[0]) if gap else 0)
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def skip(self, count: int) -> None:
        self.line += self._text.count("\n", self._at, self._at + count)
        self._at += count

    def value(self) -> object:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # No token spans lines, so a fault before the last line is not for want of text.
                cut_short = "\n" not in self._text[error.pos :]
                if cut_short and len(self._text) < _LARGEST_VALUE and self._read():
                    continue
                line = self.line + self._text.count("\n", self._at, error.pos)
                cause = error.msg.removesuffix(" at").removesuffix(" starting")
                hint = ". If it was cut short, remove it to use the rest" * (cut_short and line > 1)
                raise ValueError(f"line {line} is not JSON: {cause}{hint}") from None
            self.skip(end - self._at)
            return value

    def _read(self) -> bool:
        # By the line, so that a pipe is answered as it is written to.
        rest = self._text[self._at :]
        more = self._file.read(len(rest)) if len(rest) > _CHUNK else self._file.readline(_CHUNK)
        if more:
            self._text, self._at = rest + more, 0
        return bool(more)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Programs disagree on which of two equal keys wins, so one could be shown and one checked."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("an object has the same key twice")
    return fields
