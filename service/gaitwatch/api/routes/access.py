"""API keys and the audit log."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from gaitwatch.api.parameters import Caller, Limit, ThisSite
from gaitwatch.api.paths import PathName
from gaitwatch.api.policy import Policy
from gaitwatch.roles import Role
from gaitwatch.schema.access import AuditChoices, AuditEntry, KeyReport, KeyRequest, NewKey
from gaitwatch.schema.fields import Name, Page, Serial, SubjectId

router = APIRouter()


@router.get("/me")
@Policy(Role.VIEWER)
async def read_own_key(caller: Caller) -> KeyReport:
    return caller


@router.get("/admin/keys")
@Policy(Role.ADMIN)
def list_keys(site: ThisSite) -> Page[KeyReport]:
    return Page(items=site.keys.all())


@router.post("/admin/keys", status_code=201)
@Policy(Role.ADMIN)
def create_key(request: KeyRequest, site: ThisSite, caller: Caller) -> NewKey:
    return site.keys.create(request.name, request.role, caller.name)


@router.delete("/admin/keys/{name}", status_code=204)
@Policy(Role.ADMIN)
def revoke_key(name: PathName, site: ThisSite, caller: Caller) -> None:
    """The key's open event streams end too."""
    site.keys.revoke(name, caller.name)


@router.get("/admin/audit")
@Policy(Role.ADMIN)
def read_audit_log(
    site: ThisSite,
    actor: Name | None = None,
    action: Name | None = None,
    subject: SubjectId | None = None,
    subject_ref: Annotated[Name | None, Query(description="A reference or its start, also of someone erased.")] = None,
    since: datetime | None = None,
    until: datetime | None = None,
    after: Serial | None = None,
    limit: Limit = 100,
) -> Page[AuditEntry]:
    """Newest first."""
    key = subject and site.subjects.key_of(subject)
    found = site.audit.newest(
        after, limit + 1, since=since, until=until, ref=subject_ref, actor=actor, action=action, subject_key=key
    )
    return Page.cut(found, limit, lambda entry: entry.id)


@router.get("/admin/audit/choices")
@Policy(Role.ADMIN)
def read_audit_choices(site: ThisSite) -> AuditChoices:
    """The keys and the actions that occur in the log."""
    return site.audit.choices()
