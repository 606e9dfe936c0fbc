"""Gives each request an id, its safety headers, a line in the log and a count, whatever becomes of it."""

import asyncio
import logging
import re
import time
import uuid
from http import HTTPMethod

from starlette.datastructures import Headers, MutableHeaders
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bound_contextvars

from gaitwatch.api.problems import explain, outage
from gaitwatch.runtime import metrics

log = logging.getLogger(__name__)

GIVEN_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
SAFETY_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
}


class RequestLog:
    """The outermost middleware. It also turns any error into a problem document."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if GIVEN_ID.fullmatch(given) else uuid.uuid4().hex
        began_s = time.perf_counter()
        has_answered = False

        async def send_logged(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                headers = MutableHeaders(scope=message)
                for name, value in (SAFETY_HEADERS | {"X-Request-ID": request_id}).items():
                    headers.setdefault(name, value)
                _record(scope, message["status"], time.perf_counter() - began_s)
            await send(message)

        with bound_contextvars(request_id=request_id):
            try:
                await self._app(scope, receive, send_logged)
            except asyncio.CancelledError:  # only a stopping server cancels a request, and would answer 500
                if not has_answered:
                    await outage("shutting_down", "The service is stopping. Try again.")(scope, receive, send_logged)
            except Exception as error:
                if has_answered:
                    raise
                await explain(error)(scope, receive, send_logged)
        return None


def _record(scope: Scope, status: int, duration_s: float) -> None:
    route = _pattern(scope)
    method = scope["method"]
    method = method if method in HTTPMethod.__members__ else "OTHER"
    metrics.REQUESTS.labels(method, route, status).inc()
    metrics.REQUEST_SECONDS.labels(method, route).observe(duration_s)
    if method != "GET" or status >= 400:  # consoles poll several times a second
        facts = {"method": method, "route": route, "status": status, "duration_ms": round(1000 * duration_s, 1)}
        key = scope["caller"].name if "caller" in scope else None
        log.info("request", extra=facts | {"key": key, "client": (scope.get("client") or [None])[0]})


def _pattern(scope: Scope) -> str:
    """The path itself may name a subject. A route knows only its own end of the pattern; no prefix varies."""
    if not isinstance(route := scope.get("route"), Route):
        return "other"
    prefix: str = scope["path"].rsplit("/", route.path.count("/"))[0]
    return prefix + route.path
