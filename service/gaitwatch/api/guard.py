"""Checks the key and the size of a request before any of its body is read."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gaitwatch.api.problems import problem
from gaitwatch.site.access import Access

DOCS_FILES = "/docs-files"
PUBLIC = ("/", "/health", "/docs", "/openapi.json")
MAX_JSON_BYTES = 2**20
UPLOAD_ROUTES = ("/clips", "/identify", "/verify")


class Guard:
    def __init__(self, app: ASGIApp, access: Access, max_upload_mb: int) -> None:
        self._app, self._access, self._max_upload_bytes = app, access, max_upload_mb * 2**20

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PUBLIC or scope["path"].startswith(f"{DOCS_FILES}/"):
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if not self._access.admits(_key(headers).encode("latin-1")):
            detail = "Send a valid key as X-API-Key or as a bearer token."
            return await problem(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

        is_upload = scope["method"] == "POST" and scope["path"].endswith(UPLOAD_ROUTES)
        limit = self._max_upload_bytes if is_upload else MAX_JSON_BYTES
        too_large = f"The request is larger than {limit // 2**20} MB. Send less at a time."
        if int(headers.get("content-length", 0)) > limit:
            return await problem(413, "too_large", too_large)(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        return await self._app(scope, receive_within_limit, send)


def _key(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return headers.get("x-api-key") or (token.strip() if scheme.lower() == "bearer" else "")
