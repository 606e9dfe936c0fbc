"""Identify and verify."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Response

from gaitwatch.api.parameters import Caller, ThisSite, answers_with
from gaitwatch.api.paths import PathSubject
from gaitwatch.api.policy import Policy, Traffic
from gaitwatch.api.uploads import Clips
from gaitwatch.errors import NotFoundError
from gaitwatch.gait import archive
from gaitwatch.pipeline.preview import preview
from gaitwatch.roles import Role
from gaitwatch.runtime import metrics
from gaitwatch.schema.fields import DEFAULT_FAR, Far, SubjectId
from gaitwatch.schema.walks import DecisionReport, Identification, SkippedInFile, UploadedWalk, Verification
from gaitwatch.site.clips import Clip
from gaitwatch.site.matching import ClipMatcher, Matched
from gaitwatch.site.site import Site

router = APIRouter()

Previews = Annotated[bool, Query(description="Give each walk a `preview`.")]
SamePerson = Annotated[bool, Query(description="All the walks, in one file or several, are one person's: add them up.")]


@router.post("/identify")
@Policy(Role.OPERATOR, Traffic.UPLOADS)
async def identify(
    clips: Clips,
    site: ThisSite,
    caller: Caller,
    far: Far = DEFAULT_FAR,
    top: Annotated[int, Query(ge=1, le=1000)] = 5,
    previews: Previews = False,
    same_person: SamePerson = False,
) -> Identification:
    """Who walks in this clip? `far` is the chance that a stranger's walk matches anyone at all."""

    def decide(found: list[Clip]) -> Identification:
        site.fleet.check_allowed(searching=True)
        matcher = ClipMatcher(site.gallery.current().recogniser, site.sources, clips.source, same_person)
        matched = matcher.identify(found, far, top)
        site.audit.record(caller.name, "identify", *matched.subjects, walks=len(matched.decisions), far=far)
        return _identification(site, "identify", found, matched, previews)

    await asyncio.to_thread(site.fleet.check_allowed, searching=True)  # also before the clip is analysed
    return await asyncio.to_thread(decide, await clips.for_matching(same_person))


@router.post("/verify")
@Policy(Role.OPERATOR, Traffic.UPLOADS)
async def verify(
    subject: SubjectId,
    clips: Clips,
    site: ThisSite,
    caller: Caller,
    far: Far = DEFAULT_FAR,
    previews: Previews = False,
    same_person: SamePerson = False,
) -> Verification:
    """Does this subject walk in this clip? `far` is the chance that a stranger's whole request is accepted."""

    def claimed_key() -> str:
        site.fleet.check_allowed(searching=False)
        return site.gallery.store.get(subject).key

    def decide(found: list[Clip]) -> Verification:
        key = claimed_key()
        matcher = ClipMatcher(site.gallery.current().recogniser, site.sources, clips.source, same_person)
        answer = _identification(site, "verify", found, matcher.verify(found, key, far), previews)
        best = answer.combined or max(
            answer.walks, key=lambda walk: (bool(walk.subject), walk.score or 0), default=None
        )
        verified = bool(best and best.subject)
        site.audit.record(caller.name, "verify", key, verified=verified, far=far)
        figures = {name: getattr(best, name, None) for name in ("score", "stranger_chance", "threshold")}
        return Verification(**vars(answer), **figures, verified=verified, far=far)

    await asyncio.to_thread(claimed_key)  # also before the clip is analysed
    return await asyncio.to_thread(decide, await clips.for_matching(same_person))


@router.get("/subjects/{id}/preview", **answers_with("image/png"))
@Policy(Role.OPERATOR)
def read_subject_preview(
    id: PathSubject, site: ThisSite, view_deg: Annotated[float, Query(ge=0, le=90)] = 0
) -> Response:
    """The subject's enrolled walk nearest to this view, to hold beside a probe or a match."""
    subject = site.gallery.store.get(id)
    if (person := site.gallery.current().people.get(subject.key)) and person.walks:
        nearest = min(person.walks, key=lambda key: abs(person.walks[key].signature.view_deg - view_deg))
        for record in site.gallery.store.walks_of(subject, nearest):
            return Response(preview(archive.unpack(record.outlines)), media_type="image/png")
    raise NotFoundError("no_preview", f"{id!r} has no walks.")


def _identification(site: Site, task: str, clips: Sequence[Clip], matched: Matched, previews: bool) -> Identification:
    identities, walks = site.gallery.current().identities, []
    seen = ((clip.name, walk) for clip in clips for walk in clip.observed.walks)
    for (file, walk), decision in zip(seen, matched.decisions, strict=True):
        metrics.DECISIONS.labels(task, decision.verdict).inc()
        walks.append(UploadedWalk.decided(walk, decision, previews, file=file).named(identities))
    skipped = [SkippedInFile.of(each, file=clip.name) for clip in clips for each in clip.observed.skipped]
    combined = matched.combined and DecisionReport(**DecisionReport.fields_of(matched.combined)).named(identities)
    return Identification(walks=walks, skipped=skipped, combined=combined)
