"""What each route declares about itself, for the layers that act before its body is read."""

import re
from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from fastapi import APIRouter
from starlette.exceptions import HTTPException
from starlette.routing import Route, compile_path

from gaitwatch.roles import Role
from gaitwatch.site.site import Site

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


class RequestKind(StrEnum):
    """Each kind has its own limits on size and number."""

    UPLOADS = "uploads"
    STREAMS = "event streams"
    REQUESTS = "requests"


@dataclass(frozen=True)
class Policy:
    """Decorates a route's function. Nobody can use a route without one."""

    role: Role | None  # None needs no key
    kind: RequestKind = RequestKind.REQUESTS
    during: Callable[[Site, str], AbstractAsyncContextManager[None]] | None = None  # given the path, before the body

    def __call__(self, endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["policy"] = self
        return endpoint


class RoutePolicy(NamedTuple):
    """One route's path and methods, with the policy that it declares."""

    path: re.Pattern[str]
    methods: set[str]
    policy: Policy | None


class Policies:
    """Finds a request's policy before the router has seen it."""

    def __init__(self, routers: Iterable[tuple[str, APIRouter]]) -> None:
        """Each router with its prefix, in the order in which the application tries them."""
        self._entries = [
            RoutePolicy(
                compile_path(prefix + route.path)[0], route.methods or set(), vars(route.endpoint).get("policy")
            )
            for prefix, router in routers
            for route in router.routes
            if isinstance(route, Route)
        ]

    def find(self, method: str, path: str) -> Policy | HTTPException:
        """The policy of the route that would answer, or else the refusal."""
        allowed: set[str] = set()
        for entry in self._entries:
            if not entry.path.match(path):
                continue
            if ("GET" if method == "HEAD" else method) in entry.methods:
                return entry.policy or HTTPException(403, "This route declares no role, so nobody may use it.")
            allowed |= entry.methods
        return HTTPException(405, headers={"Allow": ", ".join(sorted(allowed))}) if allowed else HTTPException(404)
