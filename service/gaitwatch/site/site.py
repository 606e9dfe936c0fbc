"""Starts and stops everything that one service needs."""

import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import tzinfo
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile

from gaitwatch.cameras.runner import CameraRunner, LocalRunner, OnMessage, OnWalks
from gaitwatch.errors import GaitwatchError, OutageError
from gaitwatch.events.deliveries import MQTT, Deliveries
from gaitwatch.events.feed import Feed
from gaitwatch.runtime.files import OPEN_FILES
from gaitwatch.runtime.job_pool import VideoJobPool
from gaitwatch.schema.events import Message
from gaitwatch.schema.site import CalibrationReport, SiteStatus
from gaitwatch.schema.teaching import Coverage
from gaitwatch.settings import Settings
from gaitwatch.site.calibration import Calibration
from gaitwatch.site.cameras import CameraController
from gaitwatch.site.captures import Captures
from gaitwatch.site.coverage import coverage
from gaitwatch.site.event_log import EventLog
from gaitwatch.site.gallery import Gallery
from gaitwatch.site.housekeeping import Housekeeping
from gaitwatch.site.live_matching import LiveMatcher
from gaitwatch.site.recognition import Recognition
from gaitwatch.site.sources import Sources
from gaitwatch.site.subjects import Subjects
from gaitwatch.site.teaching import Teaching
from gaitwatch.site.webhooks import Webhooks
from gaitwatch.storage import preconditions
from gaitwatch.storage.audit import AuditLog
from gaitwatch.storage.cameras import CameraStore
from gaitwatch.storage.captures import CaptureStore
from gaitwatch.storage.database import Database
from gaitwatch.storage.enrolments import EnrolmentStore
from gaitwatch.storage.events import EventStore
from gaitwatch.storage.keys import KeyStore
from gaitwatch.storage.sources import SourceStore
from gaitwatch.storage.subjects import SubjectStore

DAY_S = 86400
FOLLOW_REPLICAS_EVERY_S = 1.0
CATCH_UP_EVERY_S = 5.0  # with what a failure left to do
SCRUB_EVERY_S = 15.0  # lets a burst of deletions share one pass over a large database
EXPIRY_EVERY_S = 60.0
PROBE_BYTES = 2**16  # about one enrolled walk


class Site:
    """One installation's parts and use cases.

    Ready to answer once constructed: the model is loaded, and the cameras are connecting.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.version = version("gaitwatch")
        self.upload_folder = settings.data_dir / "uploads"
        self._check_cluster: Callable[[], None] = lambda: None
        with ExitStack() as stack:
            database = Database(settings, "replica" if settings.nats_url else "alone")
            self._database = stack.enter_context(closing(database))
            self._prepare_folders()
            # Each raises while identify or enrolment cannot work.
            self.health_checks: list[Callable[[], object]] = [
                database.probe,
                self._probe_upload_space,
                self.status,
                self.check_membership,
            ]
            self.keys = KeyStore(database, settings.admin_key)
            self.audit = AuditLog(database)
            self.enrolments = EnrolmentStore(database)
            self._event_store = EventStore(database, [MQTT] if settings.mqtt_url else [])
            self.video_jobs = stack.enter_context(closing(VideoJobPool(settings.upload_workers)))
            with self.video_jobs.warming_up():
                self._gallery = stack.enter_context(closing(Gallery(SubjectStore(database), settings.projection)))
            self._calibration = Calibration(self._gallery)
            self._camera_store = CameraStore(database)
            self.feed = Feed(
                self._event_store, lambda: self._gallery.current().identities, lambda: self._camera_store.plan().configs
            )
            self.deliveries = Deliveries(database, self.feed, settings)
            self.sources = Sources(SourceStore(database))
            self._matcher = LiveMatcher(self._gallery, self.sources, self._event_store, settings.event_days * DAY_S)
            self.cameras = CameraController(
                database, settings, self._gallery, self.sources, self._matcher, self._on_message, self._connect
            )
            stack.callback(self.cameras.close)

            policy = self.cameras.policy
            self.recognition = Recognition(self._gallery, self.sources, policy, self.audit)
            self.subjects = Subjects(self._gallery.store, self._gallery, self._event_store, policy, self.audit)
            self.captures = Captures(CaptureStore(database), self.cameras, self.subjects, policy)
            self.events = EventLog(self._event_store, self.feed, self._gallery, self.audit)
            self.webhooks = Webhooks(self.deliveries, self._gallery, self.cameras, self.audit)
            kept = self._event_store.kept
            self.teaching = Teaching(kept, self.events, self.subjects, self._gallery, self.sources, self.audit)

            self.cameras.reconcile()
            stack.callback(self.deliveries.close)
            self.deliveries.start(self.cameras.is_leader, self.cameras.statuses)
            self._schedule(stack.enter_context(closing(Housekeeping())))
            self._parts = stack.pop_all()

    def status(self) -> SiteStatus:
        is_refit_due = self._gallery.is_refit_due()
        return SiteStatus(
            version=self.version,
            paused=self.cameras.is_paused(),
            verify_only=self.settings.verify_only,
            subjects=len(self._gallery.current().identities),
            lowest_far=self._gallery.current().lowest_far,
            model="refitting" if is_refit_due else "current",
            erasure="pending" if is_refit_due or self._database.needs_scrub else "complete",
            event_days=self.settings.event_days,
            mqtt_error=self.deliveries.mqtt.error if self.deliveries.mqtt else None,
        )

    def calibration(self) -> CalibrationReport:
        return self._calibration.report(self.sources.walks_learned())

    def coverage(self, days: int, zone: tzinfo) -> Coverage:
        return coverage(self._gallery.current(), self._event_store, self._camera_store.plan().configs, days, zone)

    def check_membership(self) -> None:
        """A replica that the cluster has refused may have the wrong data, so it must answer from none."""
        try:
            self._check_cluster()
        except GaitwatchError as refusal:
            raise OutageError(refusal.code, refusal.message) from None

    def check_preconditions(self) -> None:
        """Raises what the present request's write would be refused with."""
        with self._database.read() as connection:
            preconditions.check(connection)

    def close(self) -> None:
        self._parts.close()

    def _prepare_folders(self) -> None:
        self.settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.rmtree(self.upload_folder, ignore_errors=True)  # what a crash left behind
        self.upload_folder.mkdir(mode=0o700, exist_ok=True)
        (self.settings.data_dir / "media").mkdir(exist_ok=True)

    def _probe_upload_space(self) -> None:
        folders: list[Path | None] = [None]  # TMPDIR, where uploads wait
        if not OPEN_FILES.is_dir():  # they are then copied for the workers
            self.upload_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            folders.append(self.upload_folder)
        for folder in folders:
            with TemporaryFile(dir=folder) as file:
                file.write(bytes(PROBE_BYTES))

    def _connect(self, on_walks: OnWalks, on_message: OnMessage) -> CameraRunner:
        if not self.settings.nats_url:
            return LocalRunner(self.settings.media_folder, lambda observed: on_walks([observed]), on_message)
        from gaitwatch.cluster.replica import ClusterRunner

        runner = ClusterRunner(self.settings, self._database.site_id(), on_walks, on_message)
        self._check_cluster = runner.check
        return runner

    def _on_message(self, message: Message) -> None:
        self.feed.publish(message)
        self.deliveries.wake(message)

    def _scrub(self) -> bool:
        """True while there is more to do. The files come last, so that they are rewritten once."""
        if self._event_store.sweep():
            return True
        self._database.scrubber.scrub()
        return False

    def _schedule(self, jobs: Housekeeping) -> None:
        event_s = self.settings.event_days * DAY_S
        audit_s = self.settings.audit_days * DAY_S
        catch_up_s = FOLLOW_REPLICAS_EVERY_S if self.settings.nats_url else CATCH_UP_EVERY_S
        jobs.every(catch_up_s, "following the gallery", self._gallery.model)
        jobs.every(catch_up_s, "assigning cameras", self.cameras.reconcile)
        jobs.every(catch_up_s, "following webhooks", self.deliveries.reconcile)
        jobs.every(catch_up_s, "saving what sources have learned", self.sources.save)
        jobs.every(CATCH_UP_EVERY_S, "measuring the calibration", self._calibration.prepare)
        jobs.every(CATCH_UP_EVERY_S, "forgetting recent walks", self._matcher.forget_old_walks)
        jobs.every(CATCH_UP_EVERY_S, "noticing moved cameras", self.cameras.relearn_moved_cameras)
        jobs.every(EXPIRY_EVERY_S, "expiring sources", lambda: self.sources.expire(time.time() - event_s))
        jobs.every(SCRUB_EVERY_S, "scrubbing the database", self._scrub)
        jobs.every(SCRUB_EVERY_S, "expiring captures", self.captures.store.expire)
        jobs.every(EXPIRY_EVERY_S, "expiring kept walks", self._event_store.kept.expire)
        jobs.every(
            min(EXPIRY_EVERY_S, event_s), "expiring events", lambda: self._event_store.expire(time.time() - event_s)
        )
        jobs.every(EXPIRY_EVERY_S, "expiring the audit log", lambda: self.audit.expire(time.time() - audit_s))
