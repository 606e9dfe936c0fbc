"""The use cases of webhooks."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import urlsplit

from gaitwatch.events.deliveries import Deliveries
from gaitwatch.events.webhooks import WebhookSender
from gaitwatch.schema.fields import moment
from gaitwatch.schema.walks import Identity
from gaitwatch.schema.webhooks import NewWebhook, WebhookReport, WebhookRequest, WebhookTest
from gaitwatch.site.cameras import CameraController
from gaitwatch.site.gallery import Gallery
from gaitwatch.storage.audit import AuditLog
from gaitwatch.storage.webhooks import Webhook


@dataclass(frozen=True)
class Webhooks:
    """Adds, lists, tests and removes webhooks. Their filters hold subjects by key, and users see ids."""

    deliveries: Deliveries
    gallery: Gallery
    cameras: CameraController
    audit: AuditLog

    def add(self, request: WebhookRequest, actor: str) -> NewWebhook:
        keys = request.subjects and [self.gallery.store.get(subject).key for subject in request.subjects]
        cameras = request.cameras and [self.cameras.config(camera).id for camera in request.cameras]
        filters = {"cameras": cameras, "subjects": keys, "decisions": request.decisions}
        webhook = self.deliveries.webhooks.add(str(request.url), filters, actor, request.name)
        self.deliveries.reconcile()
        report = _report(webhook, self.gallery.current().identities, pending=0)
        return NewWebhook(**vars(report), secret=webhook.secret)

    def all(self) -> list[WebhookReport]:
        webhooks = self.deliveries.webhooks.all()
        pending = self.deliveries.pending()
        identities = self.gallery.current().identities
        return [_report(webhook, identities, pending.get(webhook.id, 0)) for webhook in webhooks]

    def test(self, webhook_id: str, actor: str) -> WebhookTest:
        webhook = self.deliveries.webhooks.get(webhook_id)
        self.audit.record(actor, "webhook.test", webhook=webhook.id)
        with closing(WebhookSender(webhook, self.deliveries.webhooks)) as sender:
            return sender.send_test()

    def remove(self, webhook_id: str, actor: str) -> None:
        self.deliveries.webhooks.delete(webhook_id, actor)


def _report(webhook: Webhook, identities: Mapping[str, Identity], pending: int) -> WebhookReport:
    url = urlsplit(webhook.url)
    keys = webhook.filters["subjects"]
    return WebhookReport(
        id=webhook.id,
        name=webhook.name,
        origin=f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
        cameras=webhook.filters["cameras"],
        subjects=keys and [identities[key].id for key in keys if key in identities],
        decisions=webhook.filters["decisions"],
        created_at=moment(webhook.created_at),
        pending=pending,
        error=webhook.error,
        disabled=webhook.is_disabled,
        delivered=webhook.delivered,
        failed=webhook.failed,
        last_delivery_at=webhook.delivered_at,
    )
