"""Why a stretch of video gave no walk, and what to do about it."""

from enum import StrEnum


class Reason(StrEnum):
    """Why something was skipped. Each needs its line in `ADVICE`."""

    NOBODY = "nobody_walking"
    TOO_SHORT = "too_short"
    CUT = "cut_off"
    MERGED = "merged"
    TINY = "too_small"
    HIDDEN = "hidden"
    STANDING = "standing"
    RUNNING = "running"
    APERIODIC = "aperiodic"
    CHOPPY = "low_frame_rate"


ADVICE = {
    Reason.NOBODY: "Nobody was seen walking. Film a person who walks across the view of a fixed camera.",
    Reason.TOO_SHORT: "The walk was too short. Keep the whole body in view for at least three steps.",
    Reason.CUT: "The frame's edge cut off the body. Move the camera back until head and feet stay in view.",
    Reason.MERGED: "People overlapped in the picture. Film where they pass one at a time.",
    Reason.TINY: "The person was too small in the picture. Move closer, zoom in or raise the resolution.",
    Reason.HIDDEN: "The person was hidden or hard to make out. Clear the view, or add light.",
    Reason.STANDING: "The person stayed in one place. Film where people walk through.",
    Reason.RUNNING: "The person was running. Only walking can be recognised.",
    Reason.APERIODIC: "No regular steps were seen. Film steady walking from the side, with the legs in view.",
    Reason.CHOPPY: "There were too few frames for each step. Record at 10 frames a second or more.",
}
