"""A camera's status: whether it runs, and whether what it sees is of any use."""

import time
from collections import Counter, deque
from typing import Any

from gaitwatch.cameras.messages import Heartbeat, StreamState
from gaitwatch.gait.reasons import ADVICE, Reason
from gaitwatch.schema.cameras import CameraHealth, CameraWarning
from gaitwatch.schema.fields import moment

COUNTS = ("dropped_frames", "idle_frames_shed", "reconnects", "people")
RECENT_OUTCOMES = 20
ENOUGH_OUTCOMES = 3
USEFUL_SHARE = 0.2  # of recent outcomes that are walks
OVERLOAD_SHOWN_S = 60.0
MIN_TRAFFIC_SPAN_S = 60.0
DAY_S = 86400
VIEW_ADVICE = {
    "covered": "The picture is blank. Uncover the lens, or add light.",
    "moved": "The view has changed. Point the camera back, or save its settings again to accept the new view.",
}


class Health:
    """Adds up one camera's heartbeats and results."""

    def __init__(self, far: float) -> None:
        self._far = far
        self.beat = Heartbeat(StreamState.CONNECTING)
        self._counts: dict[str, Any] = dict.fromkeys(COUNTS, 0)
        self._skipped: Counter[Reason] = Counter()
        self._outcomes: deque[Reason | None] = deque(maxlen=RECENT_OUTCOMES)
        self._walks = 0
        self._last_error: str | None = None
        self._last_frame_at: float | None = None
        self._last_walk_at: float | None = None
        self._beat_s = time.monotonic()
        self._online_s = 0.0
        self._shed_s = -OVERLOAD_SHOWN_S
        self._losing_events = False

    def note_heartbeat(self, beat: Heartbeat) -> None:
        now_s = time.monotonic()
        if self.beat.state is StreamState.ONLINE:
            self._online_s += now_s - self._beat_s
        self.beat = beat
        self._beat_s = now_s
        self._last_error = beat.error or self._last_error
        self._last_frame_at = beat.last_frame_at or self._last_frame_at
        for name in COUNTS:
            self._counts[name] += getattr(beat, name)
        if beat.idle_frames_shed or (beat.dropped_frames and beat.lag_s > 1):
            self._shed_s = now_s

    def note_walk(self, began_at: float) -> None:
        self._walks = self._walks + 1
        self._last_walk_at = began_at
        self._outcomes.append(None)

    def note_recording(self, succeeded: bool) -> None:
        self._losing_events = not succeeded

    def note_skip(self, reason: Reason) -> None:
        self._skipped[reason] += 1
        self._outcomes.append(reason)

    def report(self) -> CameraHealth:
        walks_per_day = self._walks * DAY_S / max(self._online_s, MIN_TRAFFIC_SPAN_S)
        return CameraHealth(
            **self._counts,
            state=self.beat.state.value,
            error=self.beat.error,
            last_error=self._last_error,
            fps=round(self.beat.fps, 1),
            lag_s=round(self.beat.lag_s, 2),
            last_frame_at=moment(self._last_frame_at) if self._last_frame_at else None,
            last_walk_at=moment(self._last_walk_at) if self._last_walk_at else None,
            walks=self._walks,
            skipped=dict(self._skipped),
            false_matches_per_day=round(self._far * walks_per_day, 2),
            warnings=self._warnings(),
        )

    def _warnings(self) -> list[CameraWarning]:
        warnings = []
        outcomes = list(self._outcomes)
        if self.beat.view:
            warnings.append(CameraWarning(code=f"view_{self.beat.view}", advice=VIEW_ADVICE[self.beat.view]))
        if self.beat.fault:
            warnings.append(CameraWarning.of(self.beat.fault))
        elif len(outcomes) >= ENOUGH_OUTCOMES and outcomes.count(None) < USEFUL_SHARE * len(outcomes):
            reason = Counter(filter(None, outcomes)).most_common(1)[0][0]
            warnings.append(CameraWarning(code="no_walks", advice=f"People pass, but give no walks. {ADVICE[reason]}"))
        if time.monotonic() - self._shed_s < OVERLOAD_SHOWN_S:
            advice = "Frames are being skipped to keep up. Use a smaller stream, or fewer cameras on this machine."
            warnings.append(CameraWarning(code="overloaded", advice=advice))
        if self._losing_events:
            advice = "The last walk could not be stored. Check the free disk space and the service's log."
            warnings.append(CameraWarning(code="not_recording", advice=advice))
        return warnings
