"""Enrols many recordings. The service knows which files it has, so running it again takes up what is missing."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel

from gaitwatch.client import clips
from gaitwatch.client.client import Client
from gaitwatch.errors import ForbiddenError, InputError, NotFoundError, OutageError
from gaitwatch.inputs import Input
from gaitwatch.schema.fields import composed, encodable
from gaitwatch.video.collection import Recording


class FileReport(BaseModel):
    """What became of one recording."""

    subject: str
    file: str
    outcome: Literal["enrolled", "already_enrolled", "failed"]
    walks: int = 0
    code: str | None = None
    notes: list[str] = []


def enrol_all(
    client: Client,
    recordings: Sequence[Recording],
    kind: Input | None = None,
    fps: float | None = None,
    track: int | None = None,
    jobs: int = 1,
    on_done: Callable[[FileReport], None] = lambda _: None,
    source: str | None = None,
    force: bool = False,
    **corrections: Any,
) -> list[FileReport]:
    """A bad file fails alone. A refused key or a lost service stops the whole run. `corrections` go to `enrol`."""

    @cache
    def known_files(subject: str) -> set[str | None]:
        try:
            return {walk.source_sha256 for walk in client.walks(subject) if source in (None, walk.source)}
        except NotFoundError:
            return set()

    def enrol_one(recording: Recording) -> FileReport:
        names = {"subject": composed(encodable(recording.subject)), "file": encodable(str(recording.path))}
        try:
            known = known_files(recording.subject) if track is None else set()
            if known and clips.sha256(recording.path) in known:
                return FileReport(**names, outcome="already_enrolled")
            enrolment = client.enrol(
                recording.subject,
                recording.path,
                kind=kind,
                fps=fps,
                track=track,
                source=source,
                force=force,
                **corrections,
            )
        except (ForbiddenError, OutageError):
            raise
        except InputError as error:
            return FileReport(**names, outcome="failed", code=error.code, notes=[error.message])
        except OSError as error:
            return FileReport(**names, outcome="failed", code="unreadable", notes=[f"{error.strerror}."])
        except UnicodeError:
            return FileReport(**names, outcome="failed", code="bad_name", notes=["The name is not UTF-8. Rename it."])
        walks = sum(not walk.duplicate for walk in enrolment.walks)
        notes = [warning.advice for warning in enrolment.warnings] + [notice.advice for notice in enrolment.notices]
        return FileReport(**names, outcome="enrolled" if walks else "already_enrolled", walks=walks, notes=notes)

    def reported(recording: Recording) -> FileReport:
        report = enrol_one(recording)
        on_done(report)
        return report

    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(reported, recordings))
