"""Checks a request's key before any of its body is read. A route needs a key unless it is listed here."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from gaitwatch.api.problems import problem
from gaitwatch.api.throttle import MAX_WAIT_S, Throttle
from gaitwatch.roles import Role
from gaitwatch.storage.keys import KeyStore

PUBLIC = re.compile(r"/(health|docs|openapi\.json|(console|docs-files)/.*)?")
SILHOUETTES = re.compile(r"/api/v1/(events|subjects)/[^/]+/preview")
LOOKUP_THREADS = 4


def needed_role(method: str, path: str) -> Role:
    if path.startswith("/api/v1/admin"):
        return Role.ADMIN
    return Role.VIEWER if method in ("GET", "HEAD") and not SILHOUETTES.fullmatch(path) else Role.OPERATOR


def presented_key(headers: Headers) -> bytes:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return (headers.get("x-api-key") or (token.strip() if scheme.lower() == "bearer" else "")).encode("latin-1")


class Guard:
    def __init__(self, app: ASGIApp, keys: KeyStore) -> None:
        self._app = app
        self._keys = keys
        self._throttle = Throttle()
        # Its own, so that requests that wait for the database hold up no key, and wrong keys hold up no request.
        self._threads = ThreadPoolExecutor(LOOKUP_THREADS, "key lookup")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] != "http" or PUBLIC.fullmatch(scope["path"])
        refusal = None if is_open else await self._refusal(scope)
        await (refusal or self._app)(scope, receive, send)

    async def _refusal(self, scope: Scope) -> Response | None:
        key = presented_key(Headers(scope=scope))
        if key and (caller := await asyncio.wrap_future(self._threads.submit(self._keys.holder, key))):
            scope["caller"], needed = caller, needed_role(scope["method"], scope["path"])
            if caller.role.covers(needed):
                return None
            return problem(403, "forbidden", f"This needs a key with the role {needed}; yours is {caller.role}.")
        if key:
            if (wait_s := self._throttle.wait_s((scope.get("client") or [""])[0])) is None:
                detail = "Too many wrong keys have come from your address."
                return problem(429, "too_many_failures", detail, {"Retry-After": f"{MAX_WAIT_S:.0f}"})
            await asyncio.sleep(wait_s)
        detail = "Send a valid key as X-API-Key or as a bearer token."
        return problem(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})
