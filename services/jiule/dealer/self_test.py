"""What the dealer checks of its generator and its entropy before it deals anything."""

from collections import Counter
from collections.abc import Callable
from itertools import groupby
from typing import Final

from jiule.fairness.drbg import HmacDrbg
from jiule.fairness.shuffle import shuffle
from jiule.runtime.errors import SetupError

# OpenSSL's HMAC-DRBG gives the same bytes for these inputs.
_KNOWN_BYTES: Final = "e8f22edc6bef521bb19aad4a32dda2a98825519fdea371ca8c80ec8351fe4c1b"
_KNOWN_CARDS: Final = "10C 10S JH 6S 8H 5D 9D 5H 9H"

_SAMPLES: Final = 128


def check_generator() -> None:
    seed, commitment, mix = bytes(range(32)), bytes(range(32, 64)), bytes(range(64, 96))
    generator = HmacDrbg(seed, commitment, mix)
    generator.generate(32)
    output, deck = generator.generate(32), shuffle(seed, commitment, mix)
    if output.hex() != _KNOWN_BYTES or " ".join(deck[:9]) != _KNOWN_CARDS:
        raise SetupError("the generator failed its known-answer test, so nothing will be dealt")


def check_entropy(draw: Callable[[int], bytes]) -> None:
    """Finds a source that is stuck, looping or grossly biased. No test can prove one good.

    A sound source fails less than once in 10^12 starts.
    """
    seeds = [draw(32) for _ in range(_SAMPLES)]
    data = b"".join(seeds)
    ones = int.from_bytes(data).bit_count()
    faults = {
        "repeats a seed": len(set(seeds)) < _SAMPLES,
        "is stuck on one byte": max(len(list(run)) for _, run in groupby(data)) > 7,
        "favours one byte": max(Counter(data).values()) > 64,
        "favours one bit": abs(ones - 4 * len(data)) > 700,
    }
    for fault, found in faults.items():
        if found:
            raise SetupError(f"the system's entropy {fault}, so nothing will be dealt")
