"""Bounds the size and the number of requests, before their bodies are read."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from anyio.to_thread import current_default_thread_limiter
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gaitwatch.api.policy import RequestKind
from gaitwatch.api.problems import problem
from gaitwatch.settings import Settings

MAX_STREAMS = 200
MAX_OTHERS = 200
SILENCE_S = 60.0  # within a body


@dataclass
class Quota:
    """One kind of request, with slots of its own, so that uploads cannot shut out an admin."""

    slots: int
    max_mb: int = 1
    taken: int = 0


class Limits:
    """Middleware that applies the quota of each kind of request."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._quotas = {
            RequestKind.UPLOADS: Quota(settings.max_uploads, settings.max_upload_mb),
            RequestKind.STREAMS: Quota(MAX_STREAMS),
            RequestKind.REQUESTS: Quota(MAX_OTHERS),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "policy" not in scope:
            return await self._app(scope, receive, send)
        kind = scope["policy"].kind
        quota = self._quotas[kind]
        if int(Headers(scope=scope).get("content-length", 0)) > quota.max_mb * 2**20:
            raise _too_large(quota)
        if quota.taken >= quota.slots:
            detail = f"The limit of {quota.slots} {kind} in progress is reached. Try again shortly."
            return await problem(429, "too_many_requests", detail, {"Retry-After": "2"})(scope, receive, send)
        quota.taken += 1
        try:
            return await self._app(scope, _bounded(receive, quota), send)
        finally:
            quota.taken -= 1


def give_each_request_a_thread(settings: Settings) -> None:
    """With fewer, those that wait to write hold up those that only read. Threads start only when needed."""
    slots = settings.max_uploads + MAX_STREAMS + MAX_OTHERS
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(slots))
    current_default_thread_limiter().total_tokens = slots  # FastAPI's, for routes that are not async


def _bounded(receive: Receive, quota: Quota) -> Receive:
    received = 0
    expects_more = True

    async def receive_within_limits() -> Message:
        nonlocal received, expects_more
        try:
            async with asyncio.timeout(SILENCE_S if expects_more else None):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, f"Nothing of the request arrived for {SILENCE_S:.0f} s.") from None
        received += len(message.get("body", b""))
        expects_more = message.get("more_body", False)
        if received > quota.max_mb * 2**20:
            raise _too_large(quota)
        return message

    return receive_within_limits


def _too_large(quota: Quota) -> HTTPException:
    return HTTPException(413, f"The request is larger than the limit of {quota.max_mb} MB. Send less at a time.")
