"""An analysed clip, and which of its walks are one person's."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaitwatch.errors import InputError
from gaitwatch.gait.reasons import Reason
from gaitwatch.gait.walk import Skipped, main_cause
from gaitwatch.pipeline.observation import Observation, Observed
from gaitwatch.recognition.labels import stray_track
from gaitwatch.schema.fields import encodable
from gaitwatch.schema.walks import NoticeReport, SkippedInFile, WalkReport
from gaitwatch.storage.subjects import Origin

COMPANY_S = 0.6  # in view together for this long
BYSTANDERS = (Reason.TINY, Reason.HIDDEN, Reason.STANDING)  # nobody would take these for the subject
MAX_CHOICES = 24
MAX_FILE_CHARS = 255


@dataclass(frozen=True)
class Clip:
    """An uploaded file's name, its walks, and what was skipped."""

    name: str
    observed: Observed
    sha256: str | None = None
    camera: str | None = None  # for a live camera's walk, which has no file
    filmed_at: float | None = None
    event_id: int | None = None

    @property
    def origin(self) -> Origin:
        file = None if self.camera else encodable(self.name).replace("\0", "")[:MAX_FILE_CHARS]
        return Origin(file, self.filmed_at, self.event_id)

    def own_walks(self, track: int | None, force: bool) -> list[Observation]:
        """Of the one person in it, or of this track. `force` takes walkers who come one by one for the same."""
        walks = self.observed.walks
        skipped = self.observed.skipped
        tracks = sorted({walk.track for walk in walks})
        if track is not None:
            if tracks and track not in tracks:
                raise InputError("no_such_track", f"{self.name}: track {track} has no walk. These do: {tracks}.")
            return [walk for walk in walks if walk.track == track]
        company: list[Observation | Skipped] = [*walks, *(each for each in skipped if each.reason not in BYSTANDERS)]
        if walk := self.first_walk_beside(company):
            raise self._several_people(f"two people are in view at once, at {walk.start_s:.1f} s.")
        if not force and (stray := stray_track(walks)) is not None:
            remedy = "If they are the same, send it with `force`."
            raise self._several_people(
                f"track {stray} seems to show another person than the rest. {remedy}", forcible=True
            )
        return walks

    def first_walk_beside(self, company: Sequence[Observation | Skipped]) -> Observation | None:
        """The first during which another track of this company is in view."""
        for walk in self.observed.walks:
            if any(walk.seconds_beside(other) > COMPANY_S for other in company):
                return walk
        return None

    def _several_people(self, cause: str, forcible: bool = False) -> InputError:
        firsts = {walk.track: walk for walk in reversed(self.observed.walks)}
        tracks = sorted(firsts)
        walkers = [WalkReport.of(firsts[track], with_preview=True).model_dump() for track in tracks[:MAX_CHOICES]]
        return InputError(
            "several_people",
            f"{self.name}: {cause} Film the subject alone, "
            f"or pick one of the tracks {tracks} with `track`; `gaitwatch inspect` shows who is who.",
            {"walkers": walkers, "forcible": forcible},
        )


def notices_on(clips: Sequence[Clip]) -> list[NoticeReport]:
    return [NoticeReport.of(each, clip.name) for clip in clips for each in clip.observed.notices]


def no_usable_walk(clips: Sequence[Clip]) -> InputError:
    causes = [main_cause(clip.observed.skipped) for clip in clips]
    sentences = ["No usable walk."]
    for clip, cause in zip(clips, causes, strict=True):
        sentences += [f"{clip.name}: {cause.advice}", *(notice.advice for notice in clip.observed.notices)]
    fault = causes[0].fault
    return InputError(causes[0].reason, " ".join(sentences), {"options": fault.options} if fault else None)


def skipped_in(clips: Sequence[Clip]) -> list[SkippedInFile]:
    return [SkippedInFile.of(each, file=clip.name) for clip in clips for each in clip.observed.skipped]
