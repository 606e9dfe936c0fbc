"""Watches frames and results for footage that is turned, squeezed, or played at the wrong speed."""

from collections import Counter, deque

from gaitwatch.gait.proportions import Proportions
from gaitwatch.gait.reasons import Certainty, Fault, Reason
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.pipeline.aspect import aspect_fault, doubled
from gaitwatch.pipeline.orientation import OrientationCheck
from gaitwatch.video.corrections import MAX_SPEED, Corrections
from gaitwatch.video.frame import Frame

RECENT = 50  # results that count
CONVINCING_S = 1.0  # of a walk, times its quality: the pose network can dream up less in an upturned picture


class FootageCheck:
    """Serves a clip or a camera that is read with these corrections. A fault's value includes them."""

    def __init__(self, corrections: Corrections) -> None:
        self.walkers: deque[Proportions] = deque(maxlen=RECENT)  # the upright ones
        self.is_upright = False  # as a convincing walk has shown
        self._corrections = corrections
        self._orientation = OrientationCheck()
        self._rotation: Fault | None = None
        self._shape: float | None = None  # of pictures: ready-made masks may be cropped anyhow
        self._has_seen_people = False
        self._tempos: deque[tuple[Fault | None, float]] = deque(maxlen=RECENT)  # each with its seconds

    @property
    def glimpses(self) -> int:
        """How many pictures of something that moved `check_orientation` has to go by."""
        return len(self._orientation.crops())

    def note_frame(self, frame: Frame) -> None:
        if len(frame.planes) > 1:
            self._shape = frame.size[0] / frame.size[1]
            if not self.is_upright:
                self._orientation.add(frame)

    def note(self, result: Walk | Skipped) -> None:
        duration_s = result.end_s - result.start_s
        if isinstance(result, Skipped):
            self._has_seen_people |= result.track is not None
            if result.fault:
                self._tempos.append((result.fault, duration_s))
        elif result.final:
            self._tempos.append((None, duration_s))
            if (proportions := Proportions.of(result)).is_upright:
                self.walkers.append(proportions)
                self.is_upright |= result.quality * duration_s >= CONVINCING_S

    def check_orientation(self) -> None:
        """Takes up to a second, unless someone has walked upright. Starts the evidence afresh."""
        if not self.is_upright and not self._speed_fault():
            votes = filter(None, (self._orientation.fault(), self._rotation))
            self._rotation = max(votes, key=lambda fault: fault.certainty, default=None)
        self._orientation = OrientationCheck()

    def faults(self) -> list[Fault]:
        """The one to mend first; before it, a turn that is only worth a try."""
        rotation = self._rotation_fault()
        if rotation and rotation.certainty is Certainty.MEASURED:
            return [rotation]
        return [fault for fault in (rotation, self._speed_fault() or self._aspect_fault()) if fault]

    def warning(self) -> Fault | None:
        """For a camera, where no second reading can try a guess. Before anyone walks, its shape must do."""
        for fault in self.faults():
            if fault.reason is not Reason.ROTATED or fault.certainty is Certainty.MEASURED:
                return fault
        return None if self.walkers else self._shape_fault()

    def _rotation_fault(self) -> Fault | None:
        """Against a doubtful upright walk, only a clear vote counts."""
        fault = self._rotation
        if fault is None or self.is_upright or (self.walkers and fault.certainty is not Certainty.MEASURED):
            return None
        return fault._replace(value=(self._corrections.rotate + fault.value) % 360)

    def _shape_fault(self) -> Fault | None:
        """What the picture's shape alone suggests."""
        if self._shape and self._corrections.aspect is None and (true_shape := doubled(self._shape)):
            return Fault(Reason.WRONG_ASPECT, round(true_shape, 3), Certainty.SUSPECTED)
        return None

    def _speed_fault(self) -> Fault | None:
        """One slow walker among others is no fault of the footage."""
        milliseconds: Counter[Fault | None] = Counter()
        for fault, duration_s in self._tempos:
            milliseconds[fault] += round(1000 * duration_s)
        if milliseconds.pop(None, 0) >= milliseconds.total():
            return None
        fault = max(filter(None, milliseconds), key=milliseconds.__getitem__)
        speed = min(max(fault.value * self._corrections.speed, 1 / MAX_SPEED), MAX_SPEED)
        return fault._replace(value=round(speed, 4))

    def _aspect_fault(self) -> Fault | None:
        if self._shape is None or self._corrections.aspect is not None:
            return None
        if self.walkers:
            return aspect_fault(self._shape, self.walkers)
        # At half their width, some people give no walk to measure.
        return self._shape_fault() if self._has_seen_people else None
