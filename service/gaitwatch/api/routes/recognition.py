"""Identify and verify."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Response

from gaitwatch import metrics
from gaitwatch.api.parameters import Caller, ThisSite, answers_with
from gaitwatch.api.paths import PathSubject
from gaitwatch.api.uploads import Clips
from gaitwatch.errors import NotFoundError
from gaitwatch.gait import archive
from gaitwatch.gait.observation import Observed
from gaitwatch.gait.preview import preview
from gaitwatch.recognition.decision import Decision
from gaitwatch.schema.fields import DEFAULT_FAR, Far, SubjectId
from gaitwatch.schema.walks import DecidedWalk, Identification, SkippedReport, Verification
from gaitwatch.site.matching import identify_clip, verify_clip
from gaitwatch.site.site import Site

router = APIRouter()

Previews = Annotated[bool, Query(description="Give each walk a `preview`.")]


@router.post("/identify")
async def identify(
    clips: Clips,
    site: ThisSite,
    caller: Caller,
    far: Far = DEFAULT_FAR,
    top: Annotated[int, Query(ge=1, le=1000)] = 5,
    previews: Previews = False,
) -> Identification:
    """Who walks in this clip? `far` is the chance that a stranger's walk matches anyone at all."""

    def decide(observed: Observed) -> Identification:
        site.fleet.check_allowed(searching=True)
        decisions = identify_clip(site.gallery.current().recogniser, observed.walks, far, top)
        matched = dict.fromkeys(decision.subject for decision in decisions if decision.subject)
        site.audit.record(caller.name, "identify", *matched, walks=len(decisions), far=far)
        return _identification(site, "identify", observed, decisions, previews)

    await asyncio.to_thread(site.fleet.check_allowed, searching=True)  # also before the clip is analysed
    return await asyncio.to_thread(decide, await clips.observe_one())


@router.post("/verify")
async def verify(
    subject: SubjectId, clips: Clips, site: ThisSite, caller: Caller, far: Far = DEFAULT_FAR, previews: Previews = False
) -> Verification:
    """Does this subject walk in this clip? `far` is the chance that a stranger's whole clip is accepted."""

    def claimed_key() -> str:
        site.fleet.check_allowed(searching=False)
        return site.gallery.store.get(subject).key

    def decide(observed: Observed) -> Identification:
        key = claimed_key()
        decisions = verify_clip(site.gallery.current().recogniser, observed.walks, key, far)
        site.audit.record(caller.name, "verify", key, verified=any(each.subject for each in decisions), far=far)
        return _identification(site, "verify", observed, decisions, previews)

    await asyncio.to_thread(claimed_key)  # also before the clip is analysed
    found = await asyncio.to_thread(decide, await clips.observe_one())
    best = max(found.walks, key=lambda walk: (walk.subject is not None, walk.score or 0), default=None)
    return Verification(
        **vars(found),
        verified=bool(best and best.subject),
        score=best.score if best else None,
        threshold=best.threshold if best else None,
        far=far,
    )


@router.get("/subjects/{id}/preview", **answers_with("image/png"))
def read_subject_preview(
    id: PathSubject, site: ThisSite, view_deg: Annotated[float, Query(ge=0, le=90)] = 0
) -> Response:
    """The subject's enrolled walk nearest to this view, to hold beside a probe or a match."""
    subject = site.gallery.store.get(id)
    if (person := site.gallery.current().people.get(subject.key)) and person.walks:
        nearest = min(person.walks, key=lambda key: abs(person.walks[key].view_deg - view_deg))
        for record in site.gallery.store.walks_of(subject, nearest):
            return Response(preview(archive.unpack(record.outlines)), media_type="image/png")
    raise NotFoundError("no_preview", f"{id!r} has no walks.")


def _identification(
    site: Site, source: str, observed: Observed, decisions: Sequence[Decision], previews: bool
) -> Identification:
    identities, walks = site.gallery.current().identities, []
    for walk, decision in zip(observed.walks, decisions, strict=True):
        metrics.DECISIONS.labels(source, decision.verdict).inc()
        walks.append(DecidedWalk.decided(walk, decision, previews).named(identities))
    return Identification(walks=walks, skipped=[SkippedReport.of(skipped) for skipped in observed.skipped])
