"""Why a stretch of video gave no walk, and what to do about it."""

from enum import IntEnum, StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    """Why something was skipped. Each needs its line in `ADVICE`."""

    NOBODY = "nobody_walking"
    STILL_PICTURE = "still_picture"
    TOO_SHORT = "too_short"
    CUT = "cut_off"
    MERGED = "merged"
    TINY = "too_small"
    HIDDEN = "hidden"
    STANDING = "standing"
    RUNNING = "running"
    NOT_WALKING = "not_walking"
    APERIODIC = "aperiodic"
    CHOPPY = "low_frame_rate"
    WRONG_ASPECT = "wrong_aspect"
    WRONG_SPEED = "wrong_speed"
    ROTATED = "rotated"


OTHER_GAITS = (Reason.RUNNING, Reason.NOT_WALKING, Reason.WRONG_SPEED)  # steps were seen, and are no walker's

ADVICE = {
    Reason.NOBODY: "Nobody was seen walking. Film a person who walks across the view of a fixed camera.",
    Reason.STILL_PICTURE: "This is a single picture. Send a video of at least three steps.",
    Reason.TOO_SHORT: "The walk was too short. Keep the whole body in view for at least three steps.",
    Reason.CUT: "The frame's edge cut off the body. Move the camera back until head and feet stay in view.",
    Reason.MERGED: "People overlapped in the picture. Film where they pass one at a time.",
    Reason.TINY: "The person was too small in the picture. Move closer, zoom in or raise the resolution.",
    Reason.HIDDEN: "The person was hidden or hard to make out. Clear the view, or add light.",
    Reason.STANDING: "The person stayed in one place. Film where people walk through.",
    Reason.RUNNING: "The person was running. Only walking can be recognised.",
    Reason.NOT_WALKING: "The person bounced as in hopping, jumping or skipping. Only walking can be recognised.",
    Reason.APERIODIC: "No regular steps were seen. Film steady walking from the side, with the legs in view.",
    Reason.CHOPPY: "There were too few frames for each step. Record at 10 frames a second or more.",
    Reason.WRONG_ASPECT: "People's proportions suggest that the picture is squeezed or stretched.",
    Reason.WRONG_SPEED: "The pace of the steps suggests that the video plays too fast or too slowly.",
    Reason.ROTATED: "People are not upright in the picture.",
}
OPTIONS = {Reason.WRONG_ASPECT: "aspect", Reason.WRONG_SPEED: "speed", Reason.ROTATED: "rotate"}


class NoticeCode(StrEnum):
    """What a notice on a whole recording is about."""

    CORRECTED = "corrected"
    CUT_SHORT = "cut_short"
    WRONG_ASPECT = "wrong_aspect"
    FPS_IGNORED = "fps_ignored"


class Certainty(IntEnum):
    """How much is known of a fault, and so what may be done about it."""

    SUSPECTED = 1  # an unusual person would look the same: warn
    SEEN = 2  # the fault is there, but its size is a guess: give no walk
    MEASURED = 3  # correct it


class Fault(NamedTuple):
    """Something wrong with the footage, and the likely value of the option that mends it."""

    reason: Reason
    value: float
    certainty: Certainty

    @property
    def option(self) -> str:
        return OPTIONS[self.reason]

    @property
    def options(self) -> dict[str, float]:
        return {self.option: self.value}

    @property
    def advice(self) -> str:
        remedy = f"{self.option}={self.value:g} to mend it."
        if self.reason is Reason.WRONG_ASPECT and self.certainty is Certainty.SUSPECTED:
            return f"The picture may have the wrong shape. If people look too thin or too wide in it, set {remedy}"
        return f"{ADVICE[self.reason]} Set {remedy}"
