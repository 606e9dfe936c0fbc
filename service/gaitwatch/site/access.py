"""The admin key. Only its hash is kept."""

import hashlib
import hmac
import secrets

from pydantic import SecretStr

from gaitwatch.storage.database import Database

ADMIN_KEY_HASH = "admin key"


def new_key() -> str:
    return f"gw_{secrets.token_urlsafe(24)}"


class Access:
    """A key from the settings wins. Otherwise the first start makes one, and leaves it in `made_key`."""

    def __init__(self, database: Database, configured: SecretStr | None) -> None:
        self.made_key: str | None = None
        known = _hash(configured.get_secret_value().encode()) if configured else database.fact(ADMIN_KEY_HASH)
        if known is None:
            self.made_key = new_key()
            known = _hash(self.made_key.encode())
            database.record_fact(ADMIN_KEY_HASH, known)
        self._known = known

    def admits(self, key: bytes) -> bool:
        return hmac.compare_digest(_hash(key), self._known)


def _hash(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()
