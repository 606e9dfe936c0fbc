"""What the cameras have seen."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import StreamingResponse
from sqlalchemy.exc import OperationalError
from sse_starlette import EventSourceResponse, ServerSentEvent

from gaitwatch.api.authentication import presented_key
from gaitwatch.api.parameters import Caller, ThisSite, answers_with
from gaitwatch.api.policy import Policy, RequestKind
from gaitwatch.roles import Role
from gaitwatch.schema.events import Event, EventFilter, EventQuery, Message, ReviewForm, StreamQuery
from gaitwatch.schema.fields import Page, Serial

router = APIRouter()


@router.get("")
@Policy(Role.VIEWER)
def list_events(site: ThisSite, query: Annotated[EventQuery, Query()]) -> Page[Event]:
    return site.events.page(query)


@router.get("/export", **answers_with("text/csv"))
@Policy(Role.VIEWER)
def export_events(site: ThisSite, caller: Caller, wanted: Annotated[EventFilter, Query()]) -> StreamingResponse:
    """All that pass the filters. Text that a spreadsheet would run as a formula starts with an apostrophe."""
    chunks = site.events.export_csv(wanted, caller.name)
    headers = {"Content-Disposition": 'attachment; filename="events.csv"'}
    return StreamingResponse(chunks, media_type="text/csv", headers=headers)


@router.get("/stream", **answers_with("text/event-stream"))
@Policy(Role.VIEWER, RequestKind.STREAMS)
async def stream_events(
    request: Request,
    site: ThisSite,
    query: Annotated[StreamQuery, Query()],
    last_event_id: Annotated[Serial | None, Header()] = None,
) -> EventSourceResponse:
    """Server-sent events of three types: `walk` (stored, with an id), `provisional` and `camera`.

    Starts after `Last-Event-ID` or `after`, or else from now. The header X-After-Event says where that is.
    """
    given = query.after if last_event_id is None else last_event_id
    key = presented_key(request.headers)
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
    return site.events.get(id)


@router.get("/{id}/preview", **answers_with("image/png"))
@Policy(Role.OPERATOR)
def read_event_preview(id: Serial, site: ThisSite) -> Response:
    """A match's or a kept walk's energy image, then one cycle of its outlines, as 13 tiles in a row."""
    return Response(site.events.preview(id), media_type="image/png")


@router.put("/{id}/review")
@Policy(Role.OPERATOR)
def review_event(id: Serial, form: ReviewForm, site: ThisSite, caller: Caller) -> Event:
    """Confirms or rejects a match. Rejecting erases its preview and its kept outlines."""
    return site.events.review(id, form.review, caller.name)


def _server_sent(message: Message) -> ServerSentEvent:
    if not isinstance(message, Event):
        return ServerSentEvent(message.model_dump_json(), event="camera")
    if message.final:
        return ServerSentEvent(message.model_dump_json(), event="walk", id=str(message.id))
    return ServerSentEvent(message.model_dump_json(), event="provisional")
