"""One method for each thing that the API does."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Self, TypeVar

from httpx_sse import EventSource
from pydantic import BaseModel

from gaitwatch.client.transport import Progress, Transport, path_of
from gaitwatch.errors import UnavailableError
from gaitwatch.inputs import Input
from gaitwatch.roles import Role
from gaitwatch.schema.access import AuditEntry, KeyReport, NewKey
from gaitwatch.schema.cameras import Address, CameraChange, CameraConfig, CameraStatus, StreamFacts
from gaitwatch.schema.events import Event, EventFilter, Message, Review, StateChange
from gaitwatch.schema.fields import Page
from gaitwatch.schema.site import CalibrationReport, SiteStatus
from gaitwatch.schema.subjects import Enrolment, StoredWalk, SubjectReport
from gaitwatch.schema.teaching import Coverage, UnnamedWalks
from gaitwatch.schema.walks import Identification, Verification
from gaitwatch.schema.webhooks import NewWebhook, WebhookReport, WebhookRequest, WebhookTest

PAGE = 1000
RECONNECT_S = 2.0
EVERY_EVENT = EventFilter()

Model = TypeVar("Model", bound=BaseModel)
Recordings = str | Path | Sequence[str | Path]  # several need `same_person`


class Client:
    """Safe to share between threads. A refusal raises one of `gaitwatch.errors`, with the API's `code`.

    A recording is a video, a zip of images, or a folder of them.
    """

    def __init__(self, server: str, key: str, ca_file: str | Path | None = None) -> None:
        self._http = Transport(server, key, ca_file)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def enrol(
        self,
        subject: str,
        *recordings: str | Path,
        kind: Input | None = None,
        fps: float | None = None,
        track: int | None = None,
        progress: Progress | None = None,
        source: str | None = None,
        force: bool = False,
        aspect: float | None = None,
        speed: float | None = None,
        rotate: int | None = None,
    ) -> Enrolment:
        path = path_of("admin", "subjects", subject, "clips")
        query = {"input": kind, "fps": fps, "track": track, "source": source, "force": force}
        query |= {"aspect": aspect, "speed": speed, "rotate": rotate}
        return Enrolment.model_validate_json(self._http.upload(path, recordings, progress, **query))

    def identify(
        self,
        recording: Recordings,
        far: float | None = None,
        top: int | None = None,
        kind: Input | None = None,
        fps: float | None = None,
        progress: Progress | None = None,
        source: str | None = None,
        same_person: bool = False,
        aspect: float | None = None,
        speed: float | None = None,
        rotate: int | None = None,
    ) -> Identification:
        query = {"far": far, "top": top, "input": kind, "fps": fps, "source": source, "same_person": same_person}
        query |= {"aspect": aspect, "speed": speed, "rotate": rotate}
        return Identification.model_validate_json(self._http.upload("/identify", _listed(recording), progress, **query))

    def verify(
        self,
        subject: str,
        recording: Recordings,
        far: float | None = None,
        kind: Input | None = None,
        fps: float | None = None,
        progress: Progress | None = None,
        source: str | None = None,
        same_person: bool = False,
        aspect: float | None = None,
        speed: float | None = None,
        rotate: int | None = None,
    ) -> Verification:
        query = {"far": far, "input": kind, "fps": fps, "source": source, "same_person": same_person}
        query |= {"aspect": aspect, "speed": speed, "rotate": rotate}
        answer = self._http.upload("/verify", _listed(recording), progress, subject=subject, **query)
        return Verification.model_validate_json(answer)

    def subjects(self, search: str | None = None) -> Iterator[SubjectReport]:
        return self._all(Page[SubjectReport], "/admin/subjects", search=search)

    def subject(self, subject: str) -> SubjectReport:
        return self._get(SubjectReport, "GET", path_of("admin", "subjects", subject))

    def rename_subject(self, subject: str, name: str | None) -> SubjectReport:
        return self._get(SubjectReport, "PATCH", path_of("admin", "subjects", subject), {"name": name})

    def delete_subject(self, subject: str) -> None:
        self._http.call("DELETE", path_of("admin", "subjects", subject))

    def walks(self, subject: str) -> list[StoredWalk]:
        return list(self._all(Page[StoredWalk], path_of("admin", "subjects", subject, "walks")))

    def delete_walk(self, subject: str, walk: str) -> None:
        self._http.call("DELETE", path_of("admin", "subjects", subject, "walks", walk))

    def export_subject(self, subject: str) -> bytes:
        """A zip of all that is held on them."""
        return self._http.call("GET", path_of("admin", "subjects", subject, "export"))

    def teach(self, subject: str, events: Sequence[int], force: bool = False) -> Enrolment:
        """Enrols these events' kept walks, and creates the subject if new."""
        body = {"events": list(events), "force": force}
        return self._get(Enrolment, "POST", path_of("admin", "subjects", subject, "walks"), body)

    def unnamed_walks(self, camera: str | None = None) -> UnnamedWalks:
        return UnnamedWalks.model_validate_json(self._http.call("GET", "/admin/kept-walks", camera=camera))

    def dismiss_walks(self, events: Sequence[int]) -> None:
        self._http.call("POST", "/admin/kept-walks/dismissal", {"events": list(events)})

    def undo_teaching(self, events: Sequence[int]) -> None:
        """Takes back `teach` or `dismiss_walks`, within ten minutes."""
        self._http.call("POST", "/admin/kept-walks/undo", {"events": list(events)})

    def coverage(self, days: int | None = None) -> Coverage:
        """Days begin at this machine's midnight."""
        offset_min = time.localtime().tm_gmtoff // 60
        return Coverage.model_validate_json(
            self._http.call("GET", "/admin/coverage", days=days, utc_offset_min=offset_min)
        )

    def cameras(self) -> list[CameraStatus]:
        return list(self._all(Page[CameraStatus], "/cameras"))

    def add_camera(self, config: CameraConfig) -> CameraStatus:
        return self._get(CameraStatus, "POST", "/admin/cameras", _body(config))

    def change_camera(self, camera: str, change: CameraChange) -> CameraStatus:
        return self._get(CameraStatus, "PATCH", path_of("admin", "cameras", camera), _body(change))

    def remove_camera(self, camera: str) -> None:
        self._http.call("DELETE", path_of("admin", "cameras", camera))

    def try_camera(self, address: Address) -> StreamFacts:
        return self._get(StreamFacts, "POST", "/admin/camera-tests", _body(address))

    def snapshot(self, camera: str) -> bytes:
        """A JPEG."""
        return self._http.call("GET", path_of("cameras", camera, "snapshot"))

    def events(self, wanted: EventFilter = EVERY_EVENT, newest_first: bool = False) -> Iterator[Event]:
        return self._all(Page[Event], "/events", order="newest" if newest_first else "oldest", **_body(wanted))

    def events_csv(self, wanted: EventFilter = EVERY_EVENT) -> Iterator[bytes]:
        with self._http.stream("/events/export", **_body(wanted)) as answer:
            yield from answer.iter_bytes()

    def follow(
        self, camera: str | None = None, subject: str | None = None, after: int | None = None
    ) -> Iterator[Message]:
        """Never ends. Once connected, it outlasts a restart of the service and misses no stored event."""
        has_connected = False
        while True:
            try:
                with self._http.stream("/events/stream", camera=camera, subject=subject, after=after) as answer:
                    has_connected = True
                    after = int(answer.headers["x-after-event"])
                    for sent in EventSource(answer).iter_sse():
                        if sent.data:
                            if sent.event == "walk":
                                after = int(sent.id)
                            kind = StateChange if sent.event == "camera" else Event
                            yield kind.model_validate_json(sent.data)
            except UnavailableError:
                if not has_connected:
                    raise
            time.sleep(RECONNECT_S)

    def review(self, event: int, review: Review) -> Event:
        return self._get(Event, "PUT", path_of("events", event, "review"), {"review": review})

    def keys(self) -> list[KeyReport]:
        return list(self._all(Page[KeyReport], "/admin/keys"))

    def create_key(self, name: str, role: Role) -> NewKey:
        return self._get(NewKey, "POST", "/admin/keys", {"name": name, "role": role})

    def revoke_key(self, name: str) -> None:
        self._http.call("DELETE", path_of("admin", "keys", name))

    def audit(
        self,
        subject: str | None = None,
        actor: str | None = None,
        action: str | None = None,
        subject_ref: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> Iterator[AuditEntry]:
        """Newest first."""
        query = {"subject": subject, "actor": actor, "action": action, "subject_ref": subject_ref}
        times = {"since": since and since.isoformat(), "until": until and until.isoformat()}
        return self._all(Page[AuditEntry], "/admin/audit", **query, **times)

    def webhooks(self) -> list[WebhookReport]:
        return list(self._all(Page[WebhookReport], "/admin/webhooks"))

    def add_webhook(self, request: WebhookRequest) -> NewWebhook:
        return self._get(NewWebhook, "POST", "/admin/webhooks", _body(request))

    def test_webhook(self, webhook: str) -> WebhookTest:
        return self._get(WebhookTest, "POST", path_of("admin", "webhooks", webhook, "test"))

    def remove_webhook(self, webhook: str) -> None:
        self._http.call("DELETE", path_of("admin", "webhooks", webhook))

    def status(self) -> SiteStatus:
        return self._get(SiteStatus, "GET", "/status")

    def set_paused(self, paused: bool) -> SiteStatus:
        return self._get(SiteStatus, "PUT", "/admin/recognition", {"paused": paused})

    def calibration(self) -> CalibrationReport:
        return self._get(CalibrationReport, "GET", "/admin/calibration")

    def calibration_people(self) -> Iterator[SubjectReport]:
        return self._all(Page[SubjectReport], "/admin/calibration/people")

    def add_calibration_person(
        self,
        person: str,
        *recordings: str | Path,
        kind: Input | None = None,
        fps: float | None = None,
        source: str | None = None,
        force: bool = False,
    ) -> Enrolment:
        """They inform the thresholds, and are never named."""
        path = path_of("admin", "calibration", "people", person, "clips")
        query = {"input": kind, "fps": fps, "source": source, "force": force}
        return Enrolment.model_validate_json(self._http.upload(path, recordings, None, **query))

    def delete_calibration_person(self, person: str) -> None:
        self._http.call("DELETE", path_of("admin", "calibration", "people", person))

    def erase_source(self, source: str) -> None:
        """What it has learned from passers-by."""
        self._http.call("DELETE", path_of("admin", "sources", source))

    def _get(self, kind: type[Model], method: str, path: str, body: object = None) -> Model:
        return kind.model_validate_json(self._http.call(method, path, body))

    def _all(self, kind: type[Page[Model]], path: str, **query: Any) -> Iterator[Model]:
        after = None
        while True:
            page = kind.model_validate_json(self._http.call("GET", path, after=after, limit=PAGE, **query))
            yield from page.items
            if (after := page.next) is None:
                return


def _listed(recordings: Recordings) -> Sequence[str | Path]:
    return [recordings] if isinstance(recordings, str | Path) else recordings


def _body(form: BaseModel) -> dict[str, Any]:
    return form.model_dump(mode="json", exclude_unset=True)
