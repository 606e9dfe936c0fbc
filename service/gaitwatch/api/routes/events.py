"""What the cameras have seen."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import StreamingResponse
from sqlalchemy.exc import OperationalError
from sse_starlette import EventSourceResponse, ServerSentEvent

from gaitwatch.api.guard import presented_key
from gaitwatch.api.parameters import Caller, ThisSite, answers_with
from gaitwatch.api.policy import Policy, Traffic
from gaitwatch.errors import NotFoundError
from gaitwatch.events.spreadsheet import csv_chunks
from gaitwatch.roles import Role
from gaitwatch.schema.events import Event, EventFilter, EventQuery, Message, ReviewForm, StreamQuery
from gaitwatch.schema.fields import Page, Serial

router = APIRouter()


@router.get("")
@Policy(Role.VIEWER)
def list_events(site: ThisSite, query: Annotated[EventQuery, Query()]) -> Page[Event]:
    found = site.feed.named(site.events.find(query.model_copy(update={"limit": query.limit + 1})))
    return Page.cut(found, query.limit, lambda event: event.id)


@router.get("/export", **answers_with("text/csv"))
@Policy(Role.VIEWER)
def export_events(site: ThisSite, caller: Caller, wanted: Annotated[EventFilter, Query()]) -> StreamingResponse:
    """All that pass the filters. Text that a spreadsheet would run as a formula starts with an apostrophe."""
    keys = [site.gallery.store.get(wanted.subject).key] if wanted.subject else []
    site.audit.record(caller.name, "events.export", *keys)
    chunks = csv_chunks(site.events.pages(wanted), lambda: site.gallery.current().identities)
    headers = {"Content-Disposition": 'attachment; filename="events.csv"'}
    return StreamingResponse(chunks, media_type="text/csv", headers=headers)


@router.get("/stream", **answers_with("text/event-stream"))
@Policy(Role.VIEWER, Traffic.STREAMS)
async def stream_events(
    request: Request,
    site: ThisSite,
    query: Annotated[StreamQuery, Query()],
    last_event_id: Annotated[Serial | None, Header()] = None,
) -> EventSourceResponse:
    """Server-sent events of three types: `walk` (stored, with an id), `provisional` and `camera`.

    Starts after `Last-Event-ID` or `after`, or else from now. The header X-After-Event says where that is.
    """
    given, key = query.after if last_event_id is None else last_event_id, presented_key(request.headers)
    start = await asyncio.to_thread(site.events.last_id) if given is None else given
    wanted = EventFilter(camera=query.camera, subject=query.subject)
    messages = site.feed.follow(wanted, start, lambda: bool(site.keys.holder(key)))

    async def sent() -> AsyncIterator[ServerSentEvent]:
        with suppress(OperationalError):  # the client resumes when the database is back
            async for message in messages:
                yield _server_sent(message)

    return EventSourceResponse(sent(), headers={"X-After-Event": str(start)})


@router.get("/{id}")
@Policy(Role.VIEWER)
def read_event(id: Serial, site: ThisSite) -> Event:
    return site.feed.named([site.events.get(id)])[0]


@router.get("/{id}/preview", **answers_with("image/png"))
@Policy(Role.OPERATOR)
def read_event_preview(id: Serial, site: ThisSite) -> Response:
    """A match's energy image, then one cycle of its outlines, as 13 tiles in a row."""
    if image := site.events.preview(id):
        return Response(image, media_type="image/png")
    raise NotFoundError("no_preview", "Only a match keeps a preview, until it is rejected or expires.")


@router.put("/{id}/review")
@Policy(Role.OPERATOR)
def review_event(id: Serial, form: ReviewForm, site: ThisSite, caller: Caller) -> Event:
    """Confirms or rejects a match. Rejecting erases its preview."""
    return site.feed.named([site.events.review(id, form.review, caller.name)])[0]


def _server_sent(message: Message) -> ServerSentEvent:
    if not isinstance(message, Event):
        return ServerSentEvent(message.model_dump_json(), event="camera")
    if message.final:
        return ServerSentEvent(message.model_dump_json(), event="walk", id=str(message.id))
    return ServerSentEvent(message.model_dump_json(), event="provisional")
