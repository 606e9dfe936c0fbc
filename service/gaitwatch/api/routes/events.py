"""What the cameras have seen."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header
from pydantic import Field
from sse_starlette import EventSourceResponse, ServerSentEvent

from gaitwatch.api.parameters import Limit, Page, SubjectId, ThisSite
from gaitwatch.reports import Event

router = APIRouter()

EventId = Annotated[int, Field(ge=0, lt=2**63)]


@router.get("")
def list_events(
    site: ThisSite, camera: str | None = None, subject: SubjectId | None = None, after: EventId = 0, limit: Limit = 100
) -> Page[Event]:
    """Oldest first."""
    found = site.feed.page(after, limit + 1, camera, subject)
    return Page(items=found[:limit], next=found[limit - 1].id if len(found) > limit else None)


@router.get("/stream", response_class=EventSourceResponse)
async def stream_events(
    site: ThisSite,
    camera: str | None = None,
    subject: SubjectId | None = None,
    after: EventId | None = None,
    last_event_id: Annotated[EventId | None, Header()] = None,
) -> EventSourceResponse:
    """Server-sent events of three types: `walk` (stored, with an id), `provisional` and `camera`.

    Starts after `Last-Event-ID` or `after`, or else from now.
    """
    start = after if last_event_id is None else last_event_id
    messages = site.feed.follow(
        await asyncio.to_thread(site.feed.store.last_id) if start is None else start, camera, subject
    )

    async def sent() -> AsyncIterator[ServerSentEvent]:
        async for message in messages:
            if not isinstance(message, Event):
                yield ServerSentEvent(message.model_dump_json(), event="camera")
            elif message.final:
                yield ServerSentEvent(message.model_dump_json(), event="walk", id=str(message.id))
            else:
                yield ServerSentEvent(message.model_dump_json(), event="provisional")

    return EventSourceResponse(sent())
