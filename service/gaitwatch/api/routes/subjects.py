"""Enrolment. People who only serve calibration have the same routes under another path."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from gaitwatch.api.in_flight import enrolling
from gaitwatch.api.parameters import Caller, Limit, ThisSite, answers_with
from gaitwatch.api.paths import PathName, PathNewSubject, PathSubject
from gaitwatch.api.policy import Policy, RequestKind
from gaitwatch.api.uploads import Clips
from gaitwatch.roles import Role
from gaitwatch.schema.fields import IdText, Page
from gaitwatch.schema.subjects import EXPECT, Enrolment, Expected, StoredWalk, SubjectChange, SubjectReport
from gaitwatch.site.enrolment import EnrolmentOptions

CHUNK_BYTES = 2**20


def people_router(calibration_only: bool) -> APIRouter:
    router = APIRouter()

    @router.post("/{id}/clips", status_code=201)
    @Policy(Role.ADMIN, RequestKind.UPLOADS, during=partial(enrolling, calibration_only=calibration_only))
    async def add_clips(
        id: PathNewSubject,
        clips: Clips,
        site: ThisSite,
        caller: Caller,
        track: Annotated[int | None, Query(description="The walker to take from a clip with several.")] = None,
        force: Annotated[bool, Query(description="Store walks that would be refused as someone else's.")] = False,
        expect: Annotated[Expected | None, Query(description=EXPECT)] = None,
    ) -> Enrolment:
        """Stores the walks in one or more clips, and creates the person if new. The video is not kept."""
        found = await clips.for_enrolment()
        options = EnrolmentOptions(calibration_only, clips.source, track, force, expect=expect)
        return await asyncio.to_thread(site.subjects.enrol, id, found, options, caller.name)

    @router.get("")
    @Policy(Role.ADMIN)
    def list_people(site: ThisSite, search: IdText = "", after: IdText = "", limit: Limit = 100) -> Page[SubjectReport]:
        """`search` is a part of an id or a name."""
        return site.subjects.page(calibration_only, search, after, limit)

    @router.get("/{id}")
    @Policy(Role.ADMIN)
    def read_person(id: PathSubject, site: ThisSite) -> SubjectReport:
        return site.subjects.get(id, calibration_only)

    @router.patch("/{id}")
    @Policy(Role.ADMIN)
    def rename_person(id: PathSubject, change: SubjectChange, site: ThisSite, caller: Caller) -> SubjectReport:
        return site.subjects.rename(id, calibration_only, change.name, caller.name)

    @router.delete("/{id}", status_code=204)
    @Policy(Role.ADMIN)
    def delete_person(id: PathSubject, site: ThisSite, caller: Caller) -> None:
        """Erases the person, their walks and their events. GET /status says when the last trace has gone."""
        site.subjects.delete(id, calibration_only, caller.name)

    @router.get("/{id}/walks")
    @Policy(Role.ADMIN)
    def list_walks(id: PathSubject, site: ThisSite) -> Page[StoredWalk]:
        return Page(items=site.subjects.walks(id, calibration_only))

    @router.delete("/{id}/walks/{walk}", status_code=204)
    @Policy(Role.ADMIN)
    def delete_walk(id: PathSubject, walk: PathName, site: ThisSite, caller: Caller) -> None:
        """Someone with no walks left stays in the list, and is never matched."""
        site.subjects.delete_walk(id, calibration_only, walk, caller.name)

    @router.get("/{id}/export", **answers_with("application/zip"))
    @Policy(Role.ADMIN)
    def export_person(id: PathSubject, site: ThisSite, caller: Caller) -> StreamingResponse:
        """All that is held on the person, not encrypted."""
        with ExitStack() as stack:
            file = stack.enter_context(TemporaryFile())
            site.subjects.export(id, calibration_only, file, caller.name)
            stack.pop_all()
        headers = {"Content-Disposition": 'attachment; filename="gaitwatch-export.zip"'}
        return StreamingResponse(_chunks(file), media_type="application/zip", headers=headers)

    return router


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
