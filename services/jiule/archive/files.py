"""The archive's files: gzipped JSON Lines, which are on disk before any row is deleted."""

import gzip
import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from jiule.runtime.errors import SetupError


def write(folder: Path, kind: str, round_ids: list[int], lines: Iterable[str]) -> None:
    """A run that was cut short writes the same file again. No other file is ever replaced."""
    data = gzip.compress("".join(f"{line}\n" for line in lines).encode(), 6, mtime=0)
    stem = f"{kind}-{min(round_ids):012}-{max(round_ids):012}"
    path = folder / f"{stem}.jsonl.gz"
    partial = path.with_suffix(".partial")
    try:
        # After a restore, other rounds may have the same ids.
        if path.is_file() and path.read_bytes() != data:
            path = folder / f"{stem}-{sha256(data).hexdigest()[:8]}.jsonl.gz"
        partial.touch(0o600)
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        kept = "its rounds stay in the database"
        raise SetupError(f"cannot write {path}: {error.strerror}; {kept}") from None


def files_in(source: Path, kind: str) -> list[Path]:
    """A folder's files of that kind, at any depth and unpacked or not. Or the file itself."""
    if not source.is_dir():
        return [source]
    patterns = [f"{kind}-*.jsonl{end}" for end in ("", ".gz")]
    if not (found := sorted(path for pattern in patterns for path in source.rglob(pattern))):
        raise SetupError(f"{source}: it has no file with a name such as {kind}-….jsonl.gz")
    return found
