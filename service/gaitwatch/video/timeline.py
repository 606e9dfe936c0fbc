"""Turns a stream's timestamps, whatever is wrong with them, into seconds that only go forward."""

MAX_FRAME_GAP_S = 1.0  # a longer step is a jump of the clock, or lost video
DEFAULT_INTERVAL_S = 1 / 25


class Timeline:
    """Time starts at 0. A single frame dated far away is dropped; a lasting jump becomes a gap."""

    def __init__(self, keep_gaps: bool) -> None:
        # A file's forward jumps are real pauses. A camera's are faults of its clock.
        self._keep_gaps = keep_gaps
        self._stamp_s: float | None = None
        self._stray_s: float | None = None
        self.time_s = 0.0

    def place(self, stamp_s: float | None, duration_s: float | None) -> float | None:
        """The time of the next frame, or None if it should be dropped."""
        if stamp_s is None:
            # FFmpeg gives the first frame of an RTSP stream no stamp, and counts the others from it.
            stamp_s = 0.0 if self._stamp_s is None else self._stamp_s + (duration_s or DEFAULT_INTERVAL_S)
        if self._stamp_s is not None:
            step_s = stamp_s - self._stamp_s
            if not 0 < step_s <= MAX_FRAME_GAP_S:
                stray_s, self._stray_s = self._stray_s, stamp_s
                if not self._confirms_jump(stray_s, stamp_s):
                    return None
                step_s = step_s if self._keep_gaps and step_s > 0 else 2 * MAX_FRAME_GAP_S
            self.time_s += step_s
        self._stamp_s, self._stray_s = stamp_s, None
        return self.time_s

    def _confirms_jump(self, stray_s: float | None, stamp_s: float) -> bool:
        assert self._stamp_s is not None
        merely_late = -MAX_FRAME_GAP_S <= stamp_s - self._stamp_s <= 0
        return stray_s is not None and stamp_s > stray_s and not merely_late
