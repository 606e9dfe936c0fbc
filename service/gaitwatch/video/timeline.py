"""Turns a stream's timestamps, whatever is wrong with them, into seconds that only go forward."""

MAX_FRAME_GAP_S = 1.0  # a longer step is a jump of the clock, or lost video
DEFAULT_INTERVAL_S = 1 / 25


class Timeline:
    """Gives each frame its time. A single frame dated far away is dropped; a lasting jump becomes a gap.

    Time 0 is the timestamp `origin_s`, which is the first frame's unless it is given.
    """

    def __init__(self, keep_gaps: bool, origin_s: float | None = None) -> None:
        self.origin_s = origin_s
        # A file's forward jumps are real pauses. A camera's are faults of its clock.
        self._keep_gaps = keep_gaps
        self._stamp_s: float | None = None
        self._outlier_s: float | None = None
        self.time_s = 0.0

    def place(self, stamp_s: float | None, duration_s: float | None) -> float | None:
        """The time of the next frame, or None if it should be dropped."""
        if stamp_s is None:
            # FFmpeg gives the first frame of an RTSP stream no stamp, and counts the others from it.
            stamp_s = 0.0 if self._stamp_s is None else self._stamp_s + (duration_s or DEFAULT_INTERVAL_S)
        if self.origin_s is None:
            self.origin_s = stamp_s
        if self._stamp_s is None:
            self.time_s = stamp_s - self.origin_s
        else:
            step_s = stamp_s - self._stamp_s
            if not 0 < step_s <= MAX_FRAME_GAP_S:
                if not self._confirms_jump(stamp_s, step_s):
                    self._outlier_s = stamp_s
                    return None
                if step_s <= 0 or not self._keep_gaps:
                    step_s = 2 * MAX_FRAME_GAP_S
            self.time_s += step_s
        self._stamp_s = stamp_s
        self._outlier_s = None
        return self.time_s

    def _confirms_jump(self, stamp_s: float, step_s: float) -> bool:
        merely_late = -MAX_FRAME_GAP_S <= step_s <= 0
        return self._outlier_s is not None and stamp_s > self._outlier_s and not merely_late
