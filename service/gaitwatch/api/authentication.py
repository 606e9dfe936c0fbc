"""Checks a request's key before any of its body is read. The route's policy says which role it needs."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from gaitwatch.api.policy import Policies, Policy
from gaitwatch.api.problems import explain, problem, unauthorized
from gaitwatch.api.throttle import MAX_WAIT_S, Throttle
from gaitwatch.storage.keys import KeyStore

# The console and the API's description: fixed files, which hold nothing of the site's.
STATIC = re.compile(r"/(docs|openapi\.json|(console|docs-files)/.*)?")
LOOKUP_THREADS = 4


def presented_key(headers: Headers) -> bytes:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    bearer = token.strip() if scheme.lower() == "bearer" else ""
    return (headers.get("x-api-key") or bearer).encode("latin-1")


class Authentication:
    """Middleware that refuses a missing, wrong or too weak key."""

    def __init__(self, app: ASGIApp, keys: KeyStore, policies: Policies) -> None:
        self._app = app
        self._keys = keys
        self._policies = policies
        self._throttle = Throttle()
        # Its own, so that requests that wait for the database hold up no key, and wrong keys hold up no request.
        self._threads = ThreadPoolExecutor(LOOKUP_THREADS, "key lookup")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] != "http" or STATIC.fullmatch(scope["path"])
        refusal = None if is_open else await self._refusal(scope)
        app = refusal or self._app
        await app(scope, receive, send)

    async def _refusal(self, scope: Scope) -> Response | None:
        policy = self._policies.find(scope["method"], scope["path"])
        if isinstance(policy, Policy) and policy.role is None:
            return None
        key = presented_key(Headers(scope=scope))
        caller = await asyncio.wrap_future(self._threads.submit(self._keys.holder, key)) if key else None
        if caller is None:
            return await self._unauthorized(scope, key)
        scope["caller"] = caller
        if not isinstance(policy, Policy):
            return explain(policy)
        if policy.role and not caller.role.covers(policy.role):
            return problem(403, "forbidden", f"This needs a key with the role {policy.role}; yours is {caller.role}.")
        scope["policy"] = policy
        return None

    async def _unauthorized(self, scope: Scope, key: bytes) -> Response:
        if key:
            address, *_ = scope.get("client") or [""]
            wait_s = self._throttle.wait_s(address)
            if wait_s is None:
                detail = "Too many wrong keys have come from your address."
                return problem(429, "too_many_failures", detail, {"Retry-After": f"{MAX_WAIT_S:.0f}"})
            await asyncio.sleep(wait_s)
        return unauthorized("Send a valid key as X-API-Key or as a bearer token.")
