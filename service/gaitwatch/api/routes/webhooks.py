"""Webhooks."""

from fastapi import APIRouter

from gaitwatch.api.parameters import Caller, ThisSite
from gaitwatch.api.paths import PathName
from gaitwatch.api.policy import Policy
from gaitwatch.roles import Role
from gaitwatch.schema.fields import Page
from gaitwatch.schema.webhooks import NewWebhook, WebhookReport, WebhookRequest, WebhookTest

router = APIRouter()


@router.post("", status_code=201)
@Policy(Role.ADMIN)
def add_webhook(request: WebhookRequest, site: ThisSite, caller: Caller) -> NewWebhook:
    """Every event from now on that passes the filters is sent, and tried again until the answer is 2xx or 410."""
    return site.webhooks.add(request, caller.name)


@router.get("")
@Policy(Role.ADMIN)
def list_webhooks(site: ThisSite) -> Page[WebhookReport]:
    return Page(items=site.webhooks.all())


@router.post("/{id}/test")
@Policy(Role.ADMIN)
def send_test_event(id: PathName, site: ThisSite, caller: Caller) -> WebhookTest:
    """Sends one signed event of the type `webhook.test`, whatever the filters. The answer is 200 also if that fails."""
    return site.webhooks.test(id, caller.name)


@router.delete("/{id}", status_code=204)
@Policy(Role.ADMIN)
def remove_webhook(id: PathName, site: ThisSite, caller: Caller) -> None:
    site.webhooks.remove(id, caller.name)
