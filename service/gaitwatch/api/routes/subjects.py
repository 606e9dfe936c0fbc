"""Enrolment. People who only serve calibration have the same routes under another path."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from gaitwatch.api.parameters import Clips, Limit, Page, SubjectId, ThisSite
from gaitwatch.site.enrolment import Enrolment, SubjectReport, enrol


class SubjectChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str | None = Field(max_length=200)


def people_router(calibration_only: bool) -> APIRouter:
    router = APIRouter()

    @router.post("/{id}/clips", status_code=201)
    async def add_clips(
        id: SubjectId,
        clips: Clips,
        site: ThisSite,
        track: Annotated[int | None, Query(description="The walker to take from a clip with several.")] = None,
    ) -> Enrolment:
        """Stores the walks in one or more clips, and creates the person if new. The video is not kept."""
        return await asyncio.to_thread(enrol, site.gallery, id, await clips.observe_all(), calibration_only, track)

    @router.get("")
    def list_people(site: ThisSite, after: str = "", limit: Limit = 100) -> Page[SubjectReport]:
        found = site.gallery.store.page(calibration_only, after, limit + 1)
        items = [SubjectReport.of(subject, site.gallery) for subject in found[:limit]]
        return Page(items=items, next=items[-1].id if len(found) > limit else None)

    @router.get("/{id}")
    def read_person(id: SubjectId, site: ThisSite) -> SubjectReport:
        return SubjectReport.of(site.gallery.store.get(id, calibration_only), site.gallery)

    @router.patch("/{id}")
    def rename_person(id: SubjectId, change: SubjectChange, site: ThisSite) -> SubjectReport:
        site.gallery.store.rename(site.gallery.store.get(id, calibration_only), change.name)
        return read_person(id, site)

    @router.delete("/{id}", status_code=204)
    def delete_person(id: SubjectId, site: ThisSite) -> None:
        """Removes the person, their walks and the events that named them."""
        site.gallery.delete(site.gallery.store.get(id, calibration_only))

    return router
