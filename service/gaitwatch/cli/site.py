"""Commands about a running site as a whole."""

import time
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gaitwatch.cli.events import Moment, local_time
from gaitwatch.cli.output import print_table
from gaitwatch.cli.remote import Remote, remote
from gaitwatch.errors import OutageError

if TYPE_CHECKING:
    from gaitwatch.recognition.decision import OperatingPoint
    from gaitwatch.schema.site import CalibrationReport, MissRate, SiteStatus

RETRY_S = 0.25


@remote
def status(service: Remote, wait: Annotated[float, Option(help="Seconds to wait for it to start.")] = 0) -> None:
    """Show whether recognition is on, and whether erasures are complete."""
    deadline_s = time.monotonic() + wait
    while True:
        try:
            return _show(service, service.client.status())
        except OutageError:
            if time.monotonic() >= deadline_s:
                raise
        time.sleep(RETRY_S)


@remote
def pause(service: Remote) -> None:
    """Stop all recognition: cameras, identify and verify."""
    _show(service, service.client.set_paused(True))


@remote
def resume(service: Remote) -> None:
    """Switch recognition on again."""
    _show(service, service.client.set_paused(False))


@remote
def calibration(service: Remote) -> None:
    """Show what each false-accept rate costs in misses, and who is easily confused."""
    report = service.client.calibration()
    service.show(report, lambda: _print_calibration(report))


@remote
def erase_source(service: Remote, source: str) -> None:
    """Erase what a source has learned from passers-by, as after its camera was moved."""
    service.client.erase_source(source)


@remote
def audit(
    service: Remote,
    subject: str | None = None,
    actor: Annotated[str | None, Option(help="A key's name.")] = None,
    action: Annotated[str | None, Option(help="Such as subject.delete.")] = None,
    ref: Annotated[str | None, Option(help="A subject's reference or its start, also of someone erased.")] = None,
    since: Moment = None,
    until: Moment = None,
    limit: Annotated[int, Option(min=1, help="Show this many of the latest.")] = 50,
) -> None:
    """Show who did what."""
    found = service.client.audit(subject, actor, action, ref, local_time(since), local_time(until))
    entries = list(islice(found, limit))[::-1]
    rows = (
        (each.time, each.actor, each.action, each.subject or each.subject_ref, each.details or "") for each in entries
    )
    service.show(entries, lambda: print_table(("time", "actor", "action", "subject", "details"), rows))


def _show(service: Remote, status: "SiteStatus") -> None:
    service.show(status, lambda: print_table(("field", "value"), status))


def _print_calibration(report: "CalibrationReport") -> None:
    print(f"subjects: {report.subjects}, people behind the thresholds: {report.people}")
    print(f"lowest supported FAR: {100 * report.lowest_far:g}%")
    rows = ((p.task, p.view, f"{100 * p.far:g}%", p.threshold, p.basis, _share(p)) for p in report.curve)
    print_table(("task", "view", "FAR", "threshold", "basis", "misses on the same day"), rows)
    print(f"misses on another day, identifying at 1%: {_share(report.other_day)}")
    sources = (
        (
            s.source or "(none)",
            s.people,
            s.enrolled_walks,
            s.passing_walks,
            _share(s.same_day),
            _share(s.other_day),
            s.advice,
        )
        for s in report.sources
    )
    print_table(("source", "people", "walks", "passing", "same day", "another day", "advice"), sources)
    if pairs := report.easily_confused:
        print_table(("easily confused", "with", "score"), ((*pair.subjects, pair.score) for pair in pairs))
    for advice in report.advice:
        print(advice)


def _share(rate: "MissRate | OperatingPoint") -> str:
    return "not measured" if rate.misses is None else f"{rate.misses:.0%} of {rate.walks} walks"
