"""The site as a whole: its state, its pause switch, and what each false-accept rate costs it."""

from fastapi import APIRouter

from gaitwatch.api.parameters import Caller, ThisSite
from gaitwatch.recognition.curves import confusable_pairs, operating_points
from gaitwatch.schema.site import CalibrationReport, LookAlikes, SiteStatus, Switch

router = APIRouter()


@router.get("/status")
def read_status(site: ThisSite) -> SiteStatus:
    return site.status()


@router.put("/admin/recognition")
def switch_recognition(switch: Switch, site: ThisSite, caller: Caller) -> SiteStatus:
    """Pausing stops every camera, and refuses identify and verify, until it is switched back."""
    site.fleet.set_paused(switch.paused, caller.name)
    return site.status()


@router.get("/admin/calibration")
def read_calibration(site: ThisSite) -> CalibrationReport:
    """Misses are estimated between each subject's own enrolled walks, so other days will be worse."""
    recogniser = site.gallery.current().recogniser
    curve, pairs = operating_points(recogniser), confusable_pairs(recogniser)
    identities = site.gallery.current().identities
    return CalibrationReport(
        subjects=len(identities),
        people=recogniser.calibration.people,
        lowest_far=recogniser.calibration.lowest_far,
        curve=curve,
        easily_confused=[
            LookAlikes(subjects=(identities[first].id, identities[second].id), score=score)
            for first, second, score in pairs
            if first in identities and second in identities
        ],
    )
