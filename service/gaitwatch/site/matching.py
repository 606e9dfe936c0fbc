"""Decides on walks that belong together: those of one clip, or of one camera."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from gaitwatch.cameras.config import CameraConfig
from gaitwatch.cameras.messages import Seen
from gaitwatch.gait.observation import Observation
from gaitwatch.recognition.decision import Decision
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.reports import DecidedWalk, Event

EVENT_CANDIDATES = 5
CLAIM_KEPT_S = 30.0  # longer than any walk
LIVE_CLAIM_S = 2.0  # someone with a provisional match is taken to stay in view until their next cycle


def identify_clip(recogniser: Recogniser, walks: Sequence[Observation], far: float, top: int) -> list[Decision]:
    return _one_name_each(walks, [recogniser.identify(walk.signature, far, top) for walk in walks])


def verify_clip(recogniser: Recogniser, walks: Sequence[Observation], key: str, far: float) -> list[Decision]:
    """The walks share the FAR, so that sending more of them buys no extra chances."""
    return _one_name_each(walks, [recogniser.verify(walk.signature, key, far, len(walks)) for walk in walks])


def _one_name_each(walks: Sequence[Observation], decisions: list[Decision]) -> list[Decision]:
    holders: dict[str, list[Observation]] = {}
    for index in sorted(range(len(walks)), key=lambda index: -(decisions[index].score or 0)):
        if subject := decisions[index].subject:
            if any(walks[index].seconds_beside(holder) for holder in holders.setdefault(subject, [])):
                decisions[index] = decisions[index].yielded()
            else:
                holders[subject].append(walks[index])
    return decisions


@dataclass(frozen=True)
class Claim:
    subject: str
    track: int
    began_at: float
    until: float
    score: float
    final: bool


@dataclass
class LiveMatcher:
    """One camera's decisions, in the order that its walks arrive."""

    camera: CameraConfig
    _claims: list[Claim] = field(default_factory=list)

    def decide(self, recogniser: Recogniser, seen: Seen) -> Event:
        walk = seen.walk
        decision = recogniser.identify(walk.signature, self.camera.far, EVENT_CANDIDATES, provisional=not walk.final)
        ended_at = seen.began_at + walk.end_s - walk.start_s
        self._claims = [
            claim
            for claim in self._claims
            if claim.until > ended_at - CLAIM_KEPT_S and (claim.final or claim.track != walk.track)
        ]
        if decision.subject and decision.score is not None:
            until = ended_at + (0 if walk.final else LIVE_CLAIM_S)
            own = Claim(decision.subject, walk.track, seen.began_at, until, decision.score, walk.final)
            if any(_outranks(claim, own) for claim in self._claims):
                decision = decision.yielded()
            else:
                self._claims.append(own)
        began = datetime.fromtimestamp(seen.began_at, UTC)
        report = DecidedWalk.decided(walk, decision)
        return Event(**vars(report), id=None, camera=self.camera.id, time=began, final=walk.final)


def _outranks(held: Claim, new: Claim) -> bool:
    """A stored event cannot be taken back; a provisional one gives way to a better score."""
    at_once = held.track != new.track and held.began_at < new.until and new.began_at < held.until
    return held.subject == new.subject and at_once and (held.final or held.score >= new.score)
