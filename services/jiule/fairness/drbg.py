"""HMAC_DRBG with SHA-256 (NIST SP 800-90A), without reseeding or prediction resistance."""

import hmac
from collections.abc import Iterator


class HmacDrbg:
    def __init__(self, entropy: bytes, nonce: bytes, personalization: bytes) -> None:
        self._key = b"\x00" * 32
        self._value = b"\x01" * 32
        material = entropy + nonce + personalization
        self._stir(b"\x00" + material)
        if material:
            self._stir(b"\x01" + material)

    def generate(self, length: int) -> bytes:
        output = b""
        while len(output) < length:
            self._value = hmac.digest(self._key, self._value, "sha256")
            output += self._value
        self._stir(b"\x00")
        return output[:length]

    def stream(self) -> Iterator[int]:
        """Bytes without end, from Generate calls of 64 bytes each."""
        while True:
            yield from self.generate(64)

    def _stir(self, data: bytes) -> None:
        self._key = hmac.digest(self._key, self._value + data, "sha256")
        self._value = hmac.digest(self._key, self._value, "sha256")
