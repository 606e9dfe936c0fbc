"""`gaitwatch webhooks`."""

import sys
from collections.abc import Sequence
from typing import Annotated

from typer import Option

from gaitwatch.cli.output import print_table
from gaitwatch.cli.remote import Remote, group, remote

app = group("Have events sent to other programs.")

Only = Annotated[list[str] | None, Option(help="Send only these. Repeatable.")]


@app.command("list")
@remote
def list_webhooks(service: Remote) -> None:
    """Show each webhook, and how many events wait for it."""
    webhooks = service.client.webhooks()
    rows = (
        (each.id, each.origin, *map(_filter, (each.cameras, each.subjects, each.decisions)), each.pending, each.error)
        for each in webhooks
    )
    headings = ("id", "origin", "cameras", "subjects", "decisions", "pending", "error")
    service.show(webhooks, lambda: print_table(headings, rows))


@app.command()
@remote
def add(service: Remote, url: str, camera: Only = None, subject: Only = None, decision: Only = None) -> None:
    """Add a webhook, and print the secret that verifies its signatures."""
    from gaitwatch.schema.webhooks import WebhookRequest

    made = service.client.add_webhook(WebhookRequest(url=url, cameras=camera, subjects=subject, decisions=decision))
    print(f"Added {made.id}. Its secret is shown only this once.", file=sys.stderr)
    service.show(made, lambda: print(made.secret))


@app.command()
@remote
def remove(service: Remote, webhook: str) -> None:
    """Remove a webhook, and drop what waits for it."""
    service.client.remove_webhook(webhook)


def _filter(values: Sequence[str] | None) -> str:
    return "all" if values is None else ", ".join(values) or "none"
