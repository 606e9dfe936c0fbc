"""Calls a running service."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from gaitwatch.errors import InputError

DEFAULT_SERVER = "http://127.0.0.1:8000"
TIMEOUT_S = 60.0

Server = Annotated[str, Option(envvar="GAITWATCH_SERVER", help="The service's address.")]
Key = Annotated[str, Option(envvar="GAITWATCH_ADMIN_KEY", show_default=False, help="Best given by its variable.")]


@dataclass(frozen=True)
class Remote:
    server: str
    key: str

    def call(self, method: str, path: str, body: object = None) -> Any:
        """The answer's JSON, or its bytes if it is something else."""
        import httpx

        url = f"{self.server.rstrip('/')}/api/v1{path}"
        try:
            answer = httpx.request(method, url, json=body, headers={b"X-API-Key": self.key.encode()}, timeout=TIMEOUT_S)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise InputError(
                "no_service", f"Cannot reach {self.server}: {error}. Is `gaitwatch serve` running?"
            ) from None
        content_type = answer.headers.get("content-type", "")
        if content_type == "application/problem+json":
            raise InputError(answer.json()["code"], answer.json()["detail"])
        if not answer.is_success:
            raise InputError("no_service", f"{self.server} answered {answer.status_code}. Is it a gaitwatch service?")
        return answer.json() if answer.content and content_type == "application/json" else answer.content
