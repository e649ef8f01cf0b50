"""The one shuffle: Fisher-Yates, driven by the round's generator."""

from collections.abc import Iterator

from jiule.fairness.drbg import HmacDrbg
from jiule.rules.cards import DECK, Card


def generator_for(seed: bytes, commitment: bytes, mix: bytes) -> HmacDrbg:
    return HmacDrbg(seed, commitment, b"jiule/1/shuffle" + mix)


def below(bound: int, stream: Iterator[int]) -> int:
    # Bytes past the last whole multiple of the bound would favour the small answers.
    limit = 256 - 256 % bound
    while (byte := next(stream)) >= limit:
        pass
    return byte % bound


def shuffle(seed: bytes, commitment: bytes, mix: bytes) -> list[Card]:
    stream = generator_for(seed, commitment, mix).stream()
    deck = list(DECK)
    for last in range(len(deck) - 1, 0, -1):
        other = below(last + 1, stream)
        deck[last], deck[other] = deck[other], deck[last]
    return deck
