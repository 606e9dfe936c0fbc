"""Identify and verify."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response

from gaitwatch.api.parameters import Caller, Limit, ThisSite, answers_with
from gaitwatch.api.paths import PathSubject
from gaitwatch.api.policy import Policy, RequestKind
from gaitwatch.api.uploads import Clips
from gaitwatch.roles import Role
from gaitwatch.schema.fields import DEFAULT_FAR, Far, IdText, Page, SubjectId
from gaitwatch.schema.subjects import SubjectName
from gaitwatch.schema.walks import Identification, Verification
from gaitwatch.site.recognition import MatchOptions

router = APIRouter()

Previews = Annotated[bool, Query(description="Give each walk a `preview`.")]
SamePerson = Annotated[bool, Query(description="All the walks, in one file or several, are one person's: add them up.")]


@router.post("/identify")
@Policy(Role.OPERATOR, RequestKind.UPLOADS)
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
    await asyncio.to_thread(site.recognition.check_identify)
    found = await clips.for_matching(same_person)
    options = MatchOptions(far, clips.source, same_person, previews)
    return await asyncio.to_thread(site.recognition.identify, found, top, options, caller.name)


@router.post("/verify")
@Policy(Role.OPERATOR, RequestKind.UPLOADS)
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
    await asyncio.to_thread(site.recognition.check_verify, subject)
    found = await clips.for_matching(same_person)
    options = MatchOptions(far, clips.source, same_person, previews)
    return await asyncio.to_thread(site.recognition.verify, subject, found, options, caller.name)


@router.get("/subjects")
@Policy(Role.OPERATOR)
def look_up_subjects(site: ThisSite, search: IdText = "", limit: Limit = 20) -> Page[SubjectName]:
    """Ids and names that hold `search`, whatever its case, accents and outer spaces. Whole matches come first."""
    return Page(items=site.subjects.lookup(search, limit))


@router.get("/subjects/{id}/preview", **answers_with("image/png"))
@Policy(Role.OPERATOR)
def read_subject_preview(
    id: PathSubject, site: ThisSite, view_deg: Annotated[float, Query(ge=0, le=90)] = 0
) -> Response:
    """The subject's enrolled walk nearest to this view, to hold beside a probe or a match."""
    return Response(site.subjects.preview(id, view_deg), media_type="image/png")
