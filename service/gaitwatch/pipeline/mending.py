"""Reads a recording again, put right, when the people in it show what is wrong with it."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Generic

from gaitwatch.gait.reasons import Certainty, Fault, Reason
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.pipeline.aspect import BROADEST, median_breadth
from gaitwatch.pipeline.findings import Findings, Kept, Notice
from gaitwatch.pipeline.footage_check import FootageCheck
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.video.frame import Frame

MAX_RETRIES = 3  # one for each kind of fault


@dataclass
class Reading(Generic[Kept]):
    """One pass over a recording. Whoever supplies the frames tells it of each, and of a cut."""

    corrections: Corrections
    walks: list[Kept] = field(default_factory=list)
    spans: list[Skipped] = field(default_factory=list)  # of those walks, should they be withdrawn
    skipped: list[Skipped] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    end_s: float = 0.0

    def __post_init__(self) -> None:
        self.check = FootageCheck(self.corrections)

    def noting(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        for frame in frames:
            if frame.time_s >= self.end_s:  # a second analysis reads the same frames again
                self.check.note_frame(frame)
                self.end_s = frame.time_s
            yield frame

    def note_cut(self, end_s: float) -> None:
        self.notices = [Notice.cut_short(end_s)]


Scan = Callable[[Reading[Any]], Iterator[Walk | Skipped]]


def read_mended(scan: Scan, given: Corrections, keep: Callable[[Walk], Kept]) -> Findings[Kept]:
    """Sound footage is read once. An option that the user has set is never changed, only advised on."""
    reading = _mended(scan, given, given, keep, MAX_RETRIES)
    applied = {name: value for name, value in asdict(reading.corrections).items() if value != getattr(given, name)}
    notices = [Notice.corrected(applied), *reading.notices] if applied else reading.notices
    order = sorted(range(len(reading.walks)), key=lambda index: reading.spans[index].start_s)
    skipped = sorted(reading.skipped, key=lambda each: each.start_s)
    return Findings([reading.walks[index] for index in order], skipped, notices, reading.corrections)


def _mended(
    scan: Scan, corrections: Corrections, given: Corrections, keep: Callable[[Walk], Kept], retries: int
) -> Reading[Kept]:
    reading = _read(scan, corrections, keep)
    fault = None
    for fault in reading.check.faults():
        if not retries or not _is_worth_trying(fault, reading, given):
            continue
        options: dict[str, Any] = fault.options
        retry = _mended(scan, replace(corrections, **options), given, keep, retries - 1)
        if _bears_out(retry, fault):
            return retry
        if fault.reason is Reason.WRONG_ASPECT:
            fault = fault._replace(certainty=Certainty.SUSPECTED)
    _report(reading, fault)
    return reading


def _read(scan: Scan, corrections: Corrections, keep: Callable[[Walk], Kept]) -> Reading[Kept]:
    reading: Reading[Kept] = Reading(corrections)
    for result in scan(reading):
        reading.check.note(result)
        if isinstance(result, Walk):
            reading.walks.append(keep(result))
            reading.spans.append(Skipped(result.start_s, result.end_s, Reason.APERIODIC, result.track))
        else:
            reading.skipped.append(result)
    reading.check.check_orientation()
    return reading


def _is_worth_trying(fault: Fault, reading: Reading[Any], given: Corrections) -> bool:
    """A suspicion is tried only if there is no walk to lose."""
    is_given = getattr(given, fault.option) != getattr(NO_CORRECTIONS, fault.option)
    if fault.reason is Reason.ROTATED and reading.corrections.rotate != given.rotate:
        return False  # one turn has been tried, and what voted for it was nobody
    is_free = fault.certainty is Certainty.SUSPECTED and not reading.walks
    return not is_given and (fault.certainty is Certainty.MEASURED or is_free)


def _bears_out(retry: Reading[Any], fault: Fault) -> bool:
    if not retry.walks or not retry.check.walkers:
        return False
    return fault.reason is not Reason.WRONG_ASPECT or median_breadth(retry.check.walkers) <= BROADEST


def _report(reading: Reading[Any], fault: Fault | None) -> None:
    """A fault that was seen replaces the walks, which would name the wrong person or nobody."""
    if fault is None or fault.reason is not Reason.WRONG_SPEED:
        reading.skipped = [_blamed(each, None) if each.fault else each for each in reading.skipped]
    if fault is None:
        return
    if fault.certainty is Certainty.SUSPECTED:
        if fault.reason is Reason.WRONG_ASPECT:
            reading.notices.append(Notice.suspected(fault))
        return
    if fault.reason is Reason.ROTATED:
        reading.skipped = [Skipped(0.0, reading.end_s, fault.reason, fault=fault)]
    else:
        reading.skipped = [_blamed(each, fault) if each.fault else each for each in reading.skipped]
        reading.skipped += [_blamed(span, fault) for span in reading.spans]
    reading.walks.clear()


def _blamed(skipped: Skipped, fault: Fault | None) -> Skipped:
    return replace(skipped, reason=fault.reason if fault else Reason.APERIODIC, fault=fault)
