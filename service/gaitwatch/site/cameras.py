"""All the cameras: stored, running somewhere, and feeding the event log."""

import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from gaitwatch.cameras.address import locate, origin, shown_url
from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import CameraObservation, Command
from gaitwatch.cameras.pool import CameraSpec
from gaitwatch.cameras.runner import CameraRunner, OnMessage, OnWalks
from gaitwatch.cameras.supervisor import no_picture
from gaitwatch.errors import InputError
from gaitwatch.recognition.decision import Doubt
from gaitwatch.runtime import metrics
from gaitwatch.schema.cameras import (
    Address,
    CameraChange,
    CameraConfig,
    CameraHealth,
    CameraStatus,
    CameraWarning,
    StreamFacts,
)
from gaitwatch.schema.events import Event, Message, StateChange
from gaitwatch.settings import Settings
from gaitwatch.site.gallery import Gallery
from gaitwatch.site.live_matching import LiveMatcher
from gaitwatch.site.recognition_policy import RecognitionPolicy
from gaitwatch.site.sources import Sources
from gaitwatch.storage.audit import LOCAL_ACTOR, AuditLog
from gaitwatch.storage.cameras import CameraPlan, CameraStore, no_camera
from gaitwatch.storage.captures import CaptureEntry, CaptureStore
from gaitwatch.storage.database import Database
from gaitwatch.storage.kept_walks import KeptWalkStore

PAUSED = CameraHealth(state="paused")


class CameraController:
    """Keeps the running cameras in line with the stored ones, and has their walks matched."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        gallery: Gallery,
        sources: Sources,
        matcher: LiveMatcher,
        on_message: OnMessage,
        connect: Callable[[OnWalks, OnMessage], CameraRunner],
    ) -> None:
        self._store = CameraStore(database)
        self._captures = CaptureStore(database)
        self._kept = KeptWalkStore(database)
        self._audit = AuditLog(database)
        self._settings = settings
        self._gallery = gallery
        self._sources = sources
        self._matcher = matcher
        self._publish = on_message
        self.policy = RecognitionPolicy(self._store, settings.verify_only)
        self._assigning = threading.Lock()
        self._moved: set[str] = set()
        self._connected = threading.Event()
        self._runner = connect(self._on_walks, self._on_message)
        self._connected.set()

    def is_paused(self) -> bool:
        """The switch for the whole site."""
        return self._store.plan().paused

    def is_leader(self) -> bool:
        return self._runner.is_leader

    def reconcile(self) -> None:
        with self._assigning:
            plan = self._store.plan()
            specs = {camera: CameraSpec(plan.configs[camera], plan.versions[camera]) for camera in self._running(plan)}
            self._runner.assign(specs)

    def statuses(self, only: str | None = None, for_admin: bool = False) -> list[CameraStatus]:
        plan = self._store.plan()
        configs = [self.config(only)] if only else plan.configs.values()
        health = self._runner.health(config.id for config in configs if self._runs(plan, config.id))
        lowest_far = self._gallery.current().lowest_far
        statuses = [_status(config, health.get(config.id, PAUSED), lowest_far, for_admin) for config in configs]
        unnamed = self._kept.unnamed_by_camera() if any(status.keep_unknown_h for status in statuses) else {}
        for status in statuses:
            status.unnamed_walks = unnamed.get(status.id, 0)
        return statuses

    def relearn_moved_cameras(self) -> None:
        """A source's statistics no longer hold once its view has moved."""
        health = self._runner.health(self._running(self._store.plan()))
        moved = {camera for camera, each in health.items() if _has_moved(each)}
        for camera in moved - self._moved:
            self._sources.erase(camera, LOCAL_ACTOR)
        self._moved = moved

    def probe(self, address: Address, actor: str) -> StreamFacts:
        self._audit.record(actor, "camera.test")
        return self._runner.probe(address)

    def probe_changed(self, camera: str, change: CameraChange, actor: str) -> StreamFacts:
        """With the stored login, unless the change gives another."""
        config = self.config(camera).changed(change)
        return self.probe(Address(**config.model_dump(include=set(Address.model_fields))), actor)

    def config(self, camera: str) -> CameraConfig:
        if config := self._store.plan().configs.get(camera):
            return config
        raise no_camera(camera)

    def picture(self, camera: str, command: Command) -> LiveView:
        if not self._runs(self._store.plan(), self.config(camera).id):
            raise no_picture("paused")
        return self._runner.picture(camera, command)

    def add(self, config: CameraConfig, actor: str) -> None:
        self.policy.check_not_verify_only()
        if not config.id.strip():  # not in the schema, which must read every stored camera
            raise InputError.of_field("invalid_request", "id", "Spaces alone are not a name.")
        self._check(config)
        self._apply(lambda: self._store.add(config, self._runner.max_cameras, actor))

    def change(self, camera: str, change: CameraChange, actor: str) -> None:
        former = self.config(camera).corrections
        self._apply(lambda: self._store.change(camera, change, self._check, actor))
        if self.config(camera).corrections != former:
            self._sources.erase(camera, actor)  # it had learned the faulty picture
        self._kept.expire()

    def remove(self, camera: str, actor: str) -> None:
        self._apply(lambda: self._store.delete(camera, actor))
        self._sources.erase(camera, actor)
        self._kept.expire()

    def set_paused(self, paused: bool, actor: str) -> None:
        self._apply(lambda: self._store.set_paused(paused, actor))

    def close(self) -> None:
        self._runner.close()

    def _running(self, plan: CameraPlan) -> list[str]:
        return [camera for camera in plan.configs if self._runs(plan, camera)]

    def _runs(self, plan: CameraPlan, camera: str) -> bool:
        config = plan.configs.get(camera)
        return config is not None and not config.paused and self.policy.allows_search(plan)

    def _check(self, config: CameraConfig) -> None:
        try:
            locate(config, self._settings.media_folder)
        except InputError as error:
            # In a cluster the media folder is the worker's, and the worker reports a file outside it.
            if not (self._settings.nats_url and error.code == "outside_media_folder"):
                raise

    def _apply(self, change: Callable[[], None]) -> None:
        before = self._store.plan()
        change()
        self.reconcile()
        after = self._store.plan()
        for camera in after.configs:
            if self._runs(before, camera) and not self._runs(after, camera):
                self._runner.announce(StateChange(camera=camera, time=datetime.now(UTC), state="paused", error=None))

    def _on_walks(self, arrived: Sequence[CameraObservation]) -> None:
        self._connected.wait()
        plan = self._store.plan()
        pauses = self._store.pauses_between(
            min(each.began_at for each in arrived), max(each.ended_at for each in arrived)
        )
        watched = [
            each
            for each in arrived
            if self._runs(plan, each.camera)
            and not any(pause.overlaps(each.camera, each.began_at, each.ended_at) for pause in pauses)
        ]
        for observed in watched:
            if observed.walk.outlines and observed.camera in plan.capturing:
                self._captures.offer(observed.camera, observed.id, CaptureEntry(observed.walk, observed.began_at))
        for event in self._matcher.decide(plan.configs, watched):
            if event.final:
                metrics.DECISIONS.labels("camera", event.decision).inc()
            self._runner.announce(event)

    def _on_message(self, message: Message) -> None:
        if isinstance(message, Event):
            self._matcher.note(message)
        self._publish(message)


def _status(config: CameraConfig, health: CameraHealth, lowest_far: float, for_admin: bool) -> CameraStatus:
    status = CameraStatus(
        **vars(health),
        **config.model_dump(exclude={"url", "username", "password"}),
        url=shown_url(config) if for_admin else origin(config),
        username=config.username if for_admin else None,
        has_password=bool(config.password) if for_admin else None,
    )
    if config.far < lowest_far:
        advice = f"This camera names nobody. Raise its false-accept rate to {100 * lowest_far:g}%, or add more people."
        status.warnings = [*status.warnings, CameraWarning(code=Doubt.FAR_TOO_LOW, advice=advice)]
    return status


def _has_moved(health: CameraHealth) -> bool:
    return any(warning.code == "view_moved" for warning in health.warnings)
