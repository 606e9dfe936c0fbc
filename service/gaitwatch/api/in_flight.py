"""Keeps a request from finishing once the right to make it has gone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from urllib.parse import unquote

import sqlalchemy as sa
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from gaitwatch.api.authentication import presented_key
from gaitwatch.errors import GaitwatchError
from gaitwatch.schema.fields import composed
from gaitwatch.site.site import Site
from gaitwatch.storage import preconditions


class InFlight:
    """Middleware that has a request's first write check its key, and its route's preconditions, again."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        preconditions.forget()  # uvicorn can hand a request the context of the one before it on its connection
        if "policy" not in scope:
            return await self._app(scope, receive, send)
        site = self._site
        key = presented_key(Headers(scope=scope))

        def check(connection: sa.Connection) -> None:
            site.check_membership()
            site.keys.check(connection, key)

        site.check_membership()
        async with AsyncExitStack() as stack:
            if during := scope["policy"].during:
                await stack.enter_async_context(during(site, scope["path"]))
            stack.enter_context(preconditions.required(check))
            return await self._app(scope, receive, send)


@asynccontextmanager
async def enrolling(site: Site, path: str, calibration_only: bool) -> AsyncIterator[None]:
    """For a path that ends in /{id}/clips."""
    subject_id = composed(unquote(path.split("/")[-2]))
    enrolment = await asyncio.to_thread(site.enrolments.begin, subject_id, calibration_only)
    try:
        with site.enrolments.required(enrolment):
            yield
    finally:
        with suppress(sa.exc.SQLAlchemyError, OSError, GaitwatchError):  # it has been answered, and the row expires
            await asyncio.to_thread(site.enrolments.end, enrolment)
