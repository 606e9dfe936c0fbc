"""What each false-accept rate costs at this site."""

from fastapi import APIRouter
from pydantic import BaseModel

from gaitwatch.api.parameters import ThisSite
from gaitwatch.recognition.curves import OperatingPoint, confusable_pairs, operating_points

router = APIRouter()


class LookAlikes(BaseModel):
    subjects: tuple[str, str]
    score: float


class Calibration(BaseModel):
    subjects: int
    people: int
    lowest_far: float
    curve: list[OperatingPoint]
    easily_confused: list[LookAlikes]


@router.get("")
def read_calibration(site: ThisSite) -> Calibration:
    """Misses are estimated between each subject's own enrolled walks, so other days will be worse."""
    recogniser, ids = site.gallery.recogniser, dict(site.gallery.ids)
    return Calibration(
        subjects=len(ids),
        people=recogniser.calibration.people,
        lowest_far=recogniser.calibration.lowest_far,
        curve=operating_points(recogniser),
        easily_confused=[
            LookAlikes(subjects=(ids[first], ids[second]), score=score)
            for first, second, score in confusable_pairs(recogniser)
            if first in ids and second in ids
        ],
    )
