"""Lets an id hold a slash. The server decodes %2F before routing, which would split the id in two."""

from typing import Annotated
from urllib.parse import unquote

from pydantic import BeforeValidator
from starlette.types import ASGIApp, Receive, Scope, Send

from gaitwatch.schema.fields import Name, NewSubjectId, SubjectId

PathName = Annotated[Name, BeforeValidator(lambda part: unquote(part))]
PathSubject = Annotated[SubjectId, BeforeValidator(lambda part: unquote(part))]
PathNewSubject = Annotated[NewSubjectId, BeforeValidator(lambda part: unquote(part))]


class KeepSlashesEscaped:
    """Middleware that leaves %2F and %25 in the path for the route to decode."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            parts = (unquote(part) for part in scope["raw_path"].decode("latin-1").split("/"))
            scope["path"] = "/".join(part.replace("%", "%25").replace("/", "%2F") for part in parts)
        await self._app(scope, receive, send)
