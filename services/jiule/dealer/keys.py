"""The dealer's secrets. Each gives a key that signs rounds and a key that encrypts their seeds."""

import os
from collections.abc import Sequence
from typing import Final

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from jiule.runtime.errors import Unavailable

_NONCE_BYTES: Final = 12


class DealerKey:
    def __init__(self, secret: bytes) -> None:
        self.signer = Ed25519PrivateKey.from_private_bytes(_derive(secret, b"jiule/1/sign"))
        self.public = self.signer.public_key().public_bytes_raw()
        self._cipher = AESGCM(_derive(secret, b"jiule/1/encrypt"))

    def encrypt(self, seed: bytes, commitment: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, seed, commitment)

    def decrypt(self, encrypted: bytes, commitment: bytes) -> bytes:
        return self._cipher.decrypt(encrypted[:_NONCE_BYTES], encrypted[_NONCE_BYTES:], commitment)


class KeyRing:
    def __init__(self, secrets: Sequence[bytes]) -> None:
        self.keys = [DealerKey(secret) for secret in secrets]
        self.current = self.keys[0]

    def find(self, public: bytes) -> DealerKey:
        for key in self.keys:
            if key.public == public:
                return key
        raise Unavailable(f"JIULE_DEALER_KEYS lacks the secret of the public key {public.hex()}")


def _derive(secret: bytes, purpose: bytes) -> bytes:
    return HKDF(SHA256(), length=32, salt=None, info=purpose).derive(secret)
