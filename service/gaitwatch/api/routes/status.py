"""The site as a whole: its state, its pause switch, and what each false-accept rate costs it."""

from fastapi import APIRouter

from gaitwatch.api.parameters import Caller, ThisSite
from gaitwatch.api.paths import PathName
from gaitwatch.api.policy import Policy
from gaitwatch.roles import Role
from gaitwatch.schema.site import CalibrationReport, SiteStatus, Switch

router = APIRouter()


@router.get("/status")
@Policy(Role.VIEWER)
def read_status(site: ThisSite) -> SiteStatus:
    return site.status()


@router.put("/admin/recognition")
@Policy(Role.ADMIN)
def switch_recognition(switch: Switch, site: ThisSite, caller: Caller) -> SiteStatus:
    """Pausing stops every camera, and refuses identify and verify, until it is switched back."""
    site.cameras.set_paused(switch.paused, caller.name)
    return site.status()


@router.get("/admin/calibration")
@Policy(Role.ADMIN)
def read_calibration(site: ThisSite) -> CalibrationReport:
    """Misses are estimated between each subject's own enrolled walks: within a day, and across days or sources."""
    return site.calibration()


@router.delete("/admin/sources/{name}", status_code=204)
@Policy(Role.ADMIN)
def erase_source(name: PathName, site: ThisSite, caller: Caller) -> None:
    """Erases what a source has learned from passers-by. Walks that were enrolled from it stay."""
    site.sources.erase(name, caller.name)
