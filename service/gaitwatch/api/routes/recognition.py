"""Identify and verify."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from gaitwatch.api.parameters import Clips, SubjectId, ThisSite
from gaitwatch.cameras.config import Far
from gaitwatch.gait.observation import Observed
from gaitwatch.recognition.decision import Decision
from gaitwatch.reports import DecidedWalk, SkippedReport
from gaitwatch.settings import DEFAULT_FAR
from gaitwatch.site.gallery import Gallery
from gaitwatch.site.matching import identify_clip, verify_clip

router = APIRouter()


class Identification(BaseModel):
    walks: list[DecidedWalk]
    skipped: list[SkippedReport]


class Verification(Identification):
    verified: bool
    score: float | None = Field(description="Of the best walk; null if there is none.")
    threshold: float | None
    far: float


@router.post("/identify")
async def identify(
    clips: Clips, site: ThisSite, far: Far = DEFAULT_FAR, top: Annotated[int, Query(ge=1, le=1000)] = 5
) -> Identification:
    """Who walks in this clip? `far` is the chance that a stranger's walk matches anyone at all."""
    observed = await clips.observe_one()
    decisions = await asyncio.to_thread(identify_clip, site.gallery.recogniser, observed.walks, far, top)
    return _identification(observed, decisions, site.gallery)


@router.post("/verify")
async def verify(subject: SubjectId, clips: Clips, site: ThisSite, far: Far = DEFAULT_FAR) -> Verification:
    """Does this subject walk in this clip? `far` is the chance that a stranger's whole clip is accepted."""
    await asyncio.to_thread(site.gallery.store.get, subject)  # fails before the clip is analysed
    observed = await clips.observe_one()
    key = (await asyncio.to_thread(site.gallery.store.get, subject)).key
    decisions = await asyncio.to_thread(verify_clip, site.gallery.recogniser, observed.walks, key, far)
    found = _identification(observed, decisions, site.gallery)
    best = max(found.walks, key=lambda walk: (walk.subject is not None, walk.score or 0), default=None)
    return Verification(
        **vars(found),
        verified=bool(best and best.subject),
        score=best.score if best else None,
        threshold=best.threshold if best else None,
        far=far,
    )


def _identification(observed: Observed, decisions: Sequence[Decision], gallery: Gallery) -> Identification:
    pairs = zip(observed.walks, decisions, strict=True)
    walks = [DecidedWalk.decided(walk, decision).named(gallery.ids) for walk, decision in pairs]
    return Identification(walks=walks, skipped=[SkippedReport.of(skipped) for skipped in observed.skipped])
