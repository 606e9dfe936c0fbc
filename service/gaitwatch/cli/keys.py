"""`gaitwatch keys`."""

import sys
from typing import Annotated

from typer import Option

from gaitwatch.cli.output import print_fields
from gaitwatch.cli.remote import Remote, group, remote
from gaitwatch.roles import Role

app = group("Make and revoke API keys. For a lost admin key, see reset-admin-key.")


@app.command("list")
@remote
def list_keys(service: Remote) -> None:
    """Show the keys' names and roles."""
    keys = service.client.keys()
    service.show(keys, lambda: print_fields(keys, "name", "role", "created_at"))


@app.command()
@remote
def create(service: Remote, name: str, role: Annotated[Role, Option()] = Role.VIEWER) -> None:
    """Make a key, and print it."""
    made = service.client.create_key(name, role)
    print("The key is shown only this once.", file=sys.stderr)
    service.show(made, lambda: print(made.key))


@app.command()
@remote
def revoke(service: Remote, name: str) -> None:
    """Stop a key from working, at once."""
    service.client.revoke_key(name)
