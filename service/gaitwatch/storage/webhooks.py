"""Webhooks' addresses, secrets and filters."""

import json
import secrets
import time
import uuid
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from gaitwatch.errors import ConflictError, NotFoundError
from gaitwatch.storage import audit
from gaitwatch.storage.database import Database, keep_erased
from gaitwatch.storage.tables import outbox, webhooks

MAX_WEBHOOKS = 50
SECRET_BYTES = 32

Filters = Mapping[str, Sequence[str] | None]  # cameras, subjects by key, and decisions; None lets all pass


@dataclass(frozen=True)
class Webhook:
    """One webhook, decrypted."""

    id: str
    created_at: float
    filters: Filters
    error: str | None
    url: str = field(repr=False)
    secret: str = field(repr=False)
    is_disabled: bool = False
    name: str | None = None
    delivered: int = 0
    failed: int = 0  # tries
    delivered_at: float | None = None


class WebhookStore:
    """Reads and writes webhooks."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Webhook]:
        with self._database.read() as connection:
            rows = connection.execute(sa.select(webhooks).order_by(webhooks.c.created_at)).all()
        endpoints = (json.loads(self._database.unseal(webhooks.c.endpoint, row.id, row.endpoint)) for row in rows)
        return [
            Webhook(
                row.id,
                row.created_at,
                row.filters,
                row.error,
                **endpoint,
                is_disabled=row.disabled,
                name=row.name,
                delivered=row.delivered,
                failed=row.failed,
                delivered_at=row.delivered_at,
            )
            for row, endpoint in zip(rows, endpoints, strict=True)
        ]

    def get(self, webhook_id: str) -> Webhook:
        for webhook in self.all():
            if webhook.id == webhook_id:
                return webhook
        raise _no_webhook(webhook_id)

    def add(self, url: str, filters: Filters, actor: str, name: str | None = None) -> Webhook:
        secret = f"whsec_{b64encode(secrets.token_bytes(SECRET_BYTES)).decode()}"
        webhook = Webhook(uuid.uuid4().hex, time.time(), filters, None, url, secret, name=name)
        endpoint = json.dumps({"url": url, "secret": secret}).encode()
        row = {"id": webhook.id, "created_at": webhook.created_at, "filters": filters, "name": name}
        with self._database.write() as connection:
            if connection.execute(sa.select(sa.func.count()).select_from(webhooks)).scalar_one() >= MAX_WEBHOOKS:
                raise ConflictError("too_many_webhooks", f"A site has at most {MAX_WEBHOOKS} webhooks.")
            sealed = self._database.seal(webhooks.c.endpoint, webhook.id, endpoint)
            connection.execute(webhooks.insert(), row | {"endpoint": sealed})
            audit.record(connection, actor, "webhook.add", webhook=webhook.id)
        return webhook

    def delete(self, webhook_id: str, actor: str) -> None:
        with self._database.write() as connection:
            if not connection.execute(webhooks.delete().filter_by(id=webhook_id)).rowcount:
                raise _no_webhook(webhook_id)
            connection.execute(outbox.delete().filter_by(destination=webhook_id))
            keep_erased(connection, webhook_id)
            audit.record(connection, actor, "webhook.remove", webhook=webhook_id)

    def disable(self, webhook_id: str, error: str) -> None:
        with self._database.write() as connection:
            connection.execute(webhooks.update().filter_by(id=webhook_id).values(disabled=True, error=error))
            connection.execute(outbox.delete().filter_by(destination=webhook_id))

    def note_error(self, webhook_id: str, error: str | None) -> None:
        """Each error counts as a failed try."""
        failed = webhooks.c.failed + (1 if error else 0)
        with self._database.write() as connection:
            connection.execute(webhooks.update().filter_by(id=webhook_id).values(error=error, failed=failed))


def _no_webhook(webhook_id: str) -> NotFoundError:
    return NotFoundError("webhook_not_found", f"There is no webhook {webhook_id!r}.")
