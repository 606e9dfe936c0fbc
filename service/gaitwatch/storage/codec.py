"""Every biometric blob and secret passes through here on its way to the database or the broker."""

import secrets
from typing import Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

FORMAT = b"\x01"
KEY_BYTES = 32
NONCE_BYTES = 12


def new_key_text() -> str:
    return secrets.token_hex(KEY_BYTES)


class Codec:
    """AES-256-GCM. A blob is bound to its `place`, so that it cannot be moved to another row."""

    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(key)

    @classmethod
    def from_text(cls, text: str) -> Self:
        key = bytes.fromhex(text)
        if len(key) != KEY_BYTES:
            raise ValueError("the key has the wrong length")
        return cls(key)

    def seal(self, plain: bytes, place: str) -> bytes:
        nonce = secrets.token_bytes(NONCE_BYTES)
        return FORMAT + nonce + self._cipher.encrypt(nonce, plain, place.encode())

    def reseal(self, sealed: bytes, place: str, new: "Codec") -> bytes:
        return new.seal(self.open(sealed, place), place)

    def open(self, sealed: bytes, place: str) -> bytes:
        if len(sealed) <= NONCE_BYTES:
            raise InvalidTag
        return self._cipher.decrypt(sealed[1 : 1 + NONCE_BYTES], sealed[1 + NONCE_BYTES :], place.encode())
