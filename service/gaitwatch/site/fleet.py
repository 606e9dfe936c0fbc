"""All the cameras: stored, running somewhere, and feeding the event log."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime

from gaitwatch.cameras.address import locate, origin, shown_url
from gaitwatch.cameras.crew import Order
from gaitwatch.cameras.hub import Hear, Hub, Receive
from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import Command, Seen
from gaitwatch.cameras.supervisor import no_picture
from gaitwatch.errors import ConflictError, ForbiddenError, InputError
from gaitwatch.recognition.decision import ADVICE, Doubt
from gaitwatch.runtime import metrics
from gaitwatch.schema.cameras import CameraChange, CameraConfig, CameraHealth, CameraStatus, CameraWarning
from gaitwatch.schema.events import Event, Message, StateChange
from gaitwatch.settings import Settings
from gaitwatch.site.live_matching import LiveMatcher
from gaitwatch.storage.audit import LOCAL_ACTOR
from gaitwatch.storage.cameras import CameraStore, Plan, no_camera
from gaitwatch.storage.captures import CaptureStore
from gaitwatch.storage.database import Database


class Fleet:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        matcher: LiveMatcher,
        hear: Hear,
        connect: Callable[[Receive, Hear], Hub],
    ) -> None:
        self.captures = CaptureStore(database)
        self._store, self._settings, self._matcher, self._hear = CameraStore(database), settings, matcher, hear
        self._plan = self._store.plan()
        self._planning, self._assigning = threading.Lock(), threading.Lock()
        self._moved: set[str] = set()
        self._connected = threading.Event()
        self.hub = connect(self._receive, self._overhear)
        self._connected.set()

    def plan(self) -> Plan:
        """Holds every change that has been acknowledged, by whichever replica."""
        if self._store.revision() != self._plan.revision:
            with self._planning:
                self._plan = self._store.plan(self._plan)
        return self._plan

    def reconcile(self) -> None:
        with self._assigning:
            plan = self.plan()
            running = [camera for camera in plan.configs if self._runs(plan, camera)]
            self.hub.assign({id: Order(plan.configs[id], plan.versions[id], id in plan.capturing) for id in running})

    def check_allowed(self, searching: bool) -> None:
        """`searching` compares a walk with everyone, and not with one claimed subject."""
        if searching and self._settings.verify_only:
            raise ForbiddenError("verify_only", "This site only verifies. It does not identify, or watch cameras.")
        if self.plan().paused:
            raise ConflictError("recognition_paused", "Recognition is paused. An admin can resume it.")

    @property
    def may_search(self) -> bool:
        return not self._settings.verify_only and not self.plan().paused

    def statuses(self, only: str | None = None, for_admin: bool = False) -> list[CameraStatus]:
        plan = self.plan()
        configs = [self.config(only)] if only else plan.configs.values()
        health = self.hub.health(config.id for config in configs if self._runs(plan, config.id))
        statuses = [
            CameraStatus(
                **vars(health.get(config.id) or CameraHealth(state="paused")),
                **config.model_dump(exclude={"url", "username", "password"}),
                url=shown_url(config) if for_admin else origin(config),
                username=config.username if for_admin else None,
            )
            for config in configs
        ]
        lowest_far = self._matcher.gallery.current().recogniser.lowest_far
        for status in (status for status in statuses if status.far < lowest_far):
            advice = "This camera names nobody. " + ADVICE[Doubt.FAR_TOO_LOW].format(lowest_far=lowest_far)
            status.warnings = [*status.warnings, CameraWarning(code=Doubt.FAR_TOO_LOW, advice=advice)]
        return statuses

    def relearn_moved_cameras(self) -> None:
        """What passers-by taught about the former view no longer holds."""
        moved = {each.id for each in self.statuses() if any(warning.code == "view_moved" for warning in each.warnings)}
        for camera in moved - self._moved:
            self._matcher.sources.erase(camera, LOCAL_ACTOR)
        self._moved = moved

    def config(self, camera: str) -> CameraConfig:
        if config := self.plan().configs.get(camera):
            return config
        raise no_camera(camera)

    def look(self, camera: str, command: Command) -> LiveView:
        if not self._runs(self.plan(), self.config(camera).id):
            raise no_picture("paused")
        return self.hub.look(camera, command)

    def add(self, config: CameraConfig, actor: str) -> None:
        if self._settings.verify_only:
            self.check_allowed(searching=True)
        self._check(config)
        self._apply(lambda: self._store.add(config, self.hub.max_cameras, actor))

    def change(self, camera: str, change: CameraChange, actor: str) -> None:
        self._apply(lambda: self._store.change(camera, change, self._check, actor))

    def remove(self, camera: str, actor: str) -> None:
        self._apply(lambda: self._store.delete(camera, actor))
        self._matcher.sources.erase(camera, actor)

    def set_paused(self, paused: bool, actor: str) -> None:
        self._apply(lambda: self._store.set_paused(paused, actor))

    def close(self) -> None:
        self.hub.close()

    def _runs(self, plan: Plan, camera: str) -> bool:
        config = plan.configs.get(camera)
        return config is not None and not (config.paused or plan.paused or self._settings.verify_only)

    def _check(self, config: CameraConfig) -> None:
        try:
            locate(config, self._settings.media_folder)
        except InputError as error:
            # In a cluster the media folder is the worker's, and the worker reports a file outside it.
            if not (self._settings.nats_url and error.code == "outside_media_folder"):
                raise

    def _apply(self, change: Callable[[], None]) -> None:
        before = self.plan()
        change()
        self.reconcile()
        after = self.plan()
        for camera in after.configs:
            if self._runs(before, camera) and not self._runs(after, camera):
                self.hub.announce(StateChange(camera=camera, time=datetime.now(UTC), state="paused", error=None))

    def _receive(self, camera: str, walk_id: str, seen: Seen) -> None:
        self._connected.wait()
        plan = self.plan()
        ended_at = seen.began_at + seen.walk.end_s - seen.walk.start_s
        if not self._runs(plan, camera) or self._store.was_paused(camera, seen.began_at, ended_at):
            return
        if seen.walk.outlines:
            self.captures.offer(camera, walk_id, seen)
        if event := self._matcher.decide(plan.configs[camera], walk_id, seen):
            if event.final:
                metrics.DECISIONS.labels("camera", event.decision).inc()
            self.hub.announce(event)

    def _overhear(self, message: Message) -> None:
        if isinstance(message, Event):
            self._matcher.note(message)
        self._hear(message)
