"""`gaitwatch webhooks`."""

import sys
from collections.abc import Sequence
from typing import Annotated

from typer import Exit, Option

from gaitwatch.cli.options import ExitCode
from gaitwatch.cli.output import print_table
from gaitwatch.cli.remote import Remote, group, remote

app = group("Have events sent to other programs.")

Only = Annotated[list[str] | None, Option(help="Send only these. Repeatable.")]


@app.command("list")
@remote
def list_webhooks(service: Remote) -> None:
    """Show each webhook, and how its deliveries are going."""
    webhooks = service.client.webhooks()
    filters = ("cameras", "subjects", "decisions")
    headings = ("id", "name", "origin", *filters, "delivered", "failed", "pending", "last_delivery_at", "error")
    rows = (
        [_filter(getattr(each, name)) if name in filters else getattr(each, name) for name in headings]
        for each in webhooks
    )
    service.show(webhooks, lambda: print_table(headings, rows))


@app.command()
@remote
def add(
    service: Remote, url: str, camera: Only = None, subject: Only = None, decision: Only = None, name: str | None = None
) -> None:
    """Add a webhook, and print the secret that verifies its signatures."""
    from gaitwatch.schema.webhooks import WebhookRequest

    request = WebhookRequest(url=url, name=name, cameras=camera, subjects=subject, decisions=decision)
    made = service.client.add_webhook(request)
    print(f"Added {made.id}. Its secret is shown only this once.", file=sys.stderr)
    service.show(made, lambda: print(made.secret))


@app.command("test")
@remote
def send_test(service: Remote, webhook: str) -> None:
    """Send a signed test event, and show the receiver's answer."""
    outcome = service.client.test_webhook(webhook)
    service.show(outcome, lambda: print(outcome.error or f"It works: the receiver answered {outcome.status}."))
    if not outcome.delivered:
        raise Exit(ExitCode.FAILED)


@app.command()
@remote
def remove(service: Remote, webhook: str) -> None:
    """Remove a webhook, and drop what waits for it."""
    service.client.remove_webhook(webhook)


def _filter(values: Sequence[str] | None) -> str:
    return "all" if values is None else ", ".join(values) or "none"
