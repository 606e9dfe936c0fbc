"""Webhooks."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from fastapi import APIRouter

from gaitwatch.api.parameters import Caller, ThisSite
from gaitwatch.api.paths import PathName
from gaitwatch.api.policy import Policy
from gaitwatch.roles import Role
from gaitwatch.schema.fields import Page, moment
from gaitwatch.schema.walks import Identity
from gaitwatch.schema.webhooks import NewWebhook, WebhookReport, WebhookRequest
from gaitwatch.storage.webhooks import Webhook

router = APIRouter()


@router.post("", status_code=201)
@Policy(Role.ADMIN)
def add_webhook(request: WebhookRequest, site: ThisSite, caller: Caller) -> NewWebhook:
    """Every event from now on that passes the filters is sent, and tried again until the answer is 2xx or 410."""
    keys = request.subjects and [site.gallery.store.get(subject).key for subject in request.subjects]
    filters = {"cameras": request.cameras, "subjects": keys, "decisions": request.decisions}
    webhook = site.deliveries.webhooks.add(str(request.url), filters, caller.name)
    site.deliveries.reconcile()
    return NewWebhook(**vars(_report(webhook, site.gallery.current().identities, 0)), secret=webhook.secret)


@router.get("")
@Policy(Role.ADMIN)
def list_webhooks(site: ThisSite) -> Page[WebhookReport]:
    webhooks, pending = site.deliveries.webhooks.all(), site.deliveries.outbox.pending()
    identities = site.gallery.current().identities
    return Page(items=[_report(webhook, identities, pending.get(webhook.id, 0)) for webhook in webhooks])


@router.delete("/{id}", status_code=204)
@Policy(Role.ADMIN)
def remove_webhook(id: PathName, site: ThisSite, caller: Caller) -> None:
    site.deliveries.webhooks.delete(id, caller.name)


def _report(webhook: Webhook, identities: Mapping[str, Identity], pending: int) -> WebhookReport:
    url, keys = urlsplit(webhook.url), webhook.filters["subjects"]
    return WebhookReport(
        id=webhook.id,
        origin=f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
        cameras=webhook.filters["cameras"],
        subjects=keys and [identities[key].id for key in keys if key in identities],
        decisions=webhook.filters["decisions"],
        created_at=moment(webhook.created_at),
        pending=pending,
        error=webhook.error,
        disabled=webhook.is_disabled,
    )
