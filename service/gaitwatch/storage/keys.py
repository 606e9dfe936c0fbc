"""API keys. Only their hashes are kept, and each request looks its key up, so that revoking holds at once."""

import hashlib
import hmac
import secrets
import time

import sqlalchemy as sa
from pydantic import SecretStr

from gaitwatch.errors import ConflictError, InputError, NotFoundError
from gaitwatch.roles import Role
from gaitwatch.schema.access import KeyReport, NewKey
from gaitwatch.schema.fields import moment
from gaitwatch.storage import audit
from gaitwatch.storage.database import Database, keep_erased
from gaitwatch.storage.tables import api_keys

FIRST_KEY = "admin"  # made by the first start; a key from the settings takes its place
CONFIGURED = KeyReport(name=FIRST_KEY, role=Role.ADMIN, created_at=None)


class RevokedKeyError(InputError):
    """The key was valid when the request began."""


def new_key() -> str:
    return f"gw_{secrets.token_urlsafe(24)}"


class KeyStore:
    """Makes, looks up and revokes API keys."""

    def __init__(self, database: Database, configured: SecretStr | None = None) -> None:
        self._database = database
        self._configured = _hash(configured.get_secret_value().encode()) if configured else None
        self._stored = sa.select(api_keys.c.name, api_keys.c.role, api_keys.c.created_at)
        if configured:
            self._stored = self._stored.where(api_keys.c.name != FIRST_KEY)
        self._by_hash = self._stored.where(api_keys.c.hash == sa.bindparam("hash"))

    def holder(self, key: bytes) -> KeyReport | None:
        digest = _hash(key)
        if self._is_configured(digest):
            return CONFIGURED
        with self._database.read() as connection:
            row = connection.execute(self._by_hash, {"hash": digest}).first()
        return _report(*row) if row else None

    def check(self, connection: sa.Connection, key: bytes) -> None:
        digest = _hash(key)
        if not self._is_configured(digest) and not connection.execute(self._by_hash, {"hash": digest}).first():
            raise RevokedKeyError("unauthorized", "The key was revoked during this request. Nothing was changed.")

    def all(self) -> list[KeyReport]:
        with self._database.read() as connection:
            return self._all(connection)

    def make_first(self) -> NewKey | None:
        """An admin key, if there is none. A configured key revokes the stored one, which must not come back."""
        with self._database.write() as connection:
            if self._configured:
                _revoke(connection, FIRST_KEY, audit.LOCAL_ACTOR)
            return None if self._has_admin(connection) else _replace_first(connection)

    def reset_first(self) -> NewKey:
        with self._database.write() as connection:
            return _replace_first(connection)

    def create(self, name: str, role: Role, actor: str) -> NewKey:
        with self._database.write() as connection:
            if name in (FIRST_KEY, audit.LOCAL_ACTOR, *(key.name for key in self._all(connection))):
                raise ConflictError.of_field("key_exists", "name", f"The name {name!r} is taken. Choose another.")
            return _create(connection, name, role, actor)

    def revoke(self, name: str, actor: str) -> None:
        if self._configured and name == FIRST_KEY:
            raise ConflictError("key_from_settings", "This key is GAITWATCH_ADMIN_KEY. Change the variable instead.")
        with self._database.write() as connection:
            if not _revoke(connection, name, actor):
                raise NotFoundError("key_not_found", f"There is no key {name!r}.")
            if not self._has_admin(connection):
                raise ConflictError("last_admin_key", "This is the only admin key. Make another first.")

    def _is_configured(self, digest: str) -> bool:
        return self._configured is not None and hmac.compare_digest(digest, self._configured)

    def _all(self, connection: sa.Connection) -> list[KeyReport]:
        stored = [_report(*row) for row in connection.execute(self._stored.order_by(api_keys.c.created_at))]
        return [CONFIGURED, *stored] if self._configured else stored

    def _has_admin(self, connection: sa.Connection) -> bool:
        return any(key.role is Role.ADMIN for key in self._all(connection))


def _replace_first(connection: sa.Connection) -> NewKey:
    _revoke(connection, FIRST_KEY, audit.LOCAL_ACTOR)
    return _create(connection, FIRST_KEY, Role.ADMIN, audit.LOCAL_ACTOR)


def _create(connection: sa.Connection, name: str, role: Role, actor: str) -> NewKey:
    key = new_key()
    now = time.time()
    connection.execute(api_keys.insert().values(hash=_hash(key.encode()), name=name, role=role.value, created_at=now))
    audit.record(connection, actor, "key.create", key=name, role=role)
    return NewKey(name=name, role=role, created_at=moment(now), key=key)


def _revoke(connection: sa.Connection, name: str, actor: str) -> bool:
    digest = connection.scalar(sa.select(api_keys.c.hash).filter_by(name=name))
    if digest:
        connection.execute(api_keys.delete().filter_by(hash=digest))
        keep_erased(connection, digest)
        audit.record(connection, actor, "key.revoke", key=name)
    return bool(digest)


def _report(name: str, role: str, created_at: float) -> KeyReport:
    return KeyReport(name=name, role=Role(role), created_at=moment(created_at))


def _hash(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()
