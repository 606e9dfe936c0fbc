"""What several routes take and give."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response

from gaitwatch.schema.access import KeyReport
from gaitwatch.site.site import Site


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _caller(request: Request) -> KeyReport:
    caller: KeyReport = request.scope["caller"]
    return caller


ThisSite = Annotated[Site, Depends(_site)]
Caller = Annotated[KeyReport, Depends(_caller)]
Limit = Annotated[int, Query(ge=1, le=1000)]


def answers_with(media_type: str) -> dict[str, Any]:
    """Route options for an answer that is not JSON."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}
