"""Starts and stops everything that one service needs."""

import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from importlib.metadata import version
from tempfile import TemporaryFile

from gaitwatch.cameras.hub import Hear, Hub, LocalHub, Receive
from gaitwatch.errors import InputError, UnavailableError
from gaitwatch.events.deliveries import MQTT, Deliveries
from gaitwatch.events.feed import Feed
from gaitwatch.runtime.job_pool import Analysts
from gaitwatch.schema.events import Message
from gaitwatch.schema.site import SiteStatus
from gaitwatch.settings import Settings
from gaitwatch.site.fleet import Fleet
from gaitwatch.site.gallery import Gallery
from gaitwatch.site.housekeeping import Housekeeping
from gaitwatch.site.live_matching import LiveMatcher
from gaitwatch.site.sources import Sources
from gaitwatch.storage import preconditions
from gaitwatch.storage.audit import AuditLog
from gaitwatch.storage.database import Database
from gaitwatch.storage.enrolments import EnrolmentStore
from gaitwatch.storage.events import EventStore
from gaitwatch.storage.keys import KeyStore
from gaitwatch.storage.sources import SourceStore
from gaitwatch.storage.subjects import SubjectStore

DAY_S = 86400
FOLLOW_REPLICAS_EVERY_S = 1.0
CATCH_UP_EVERY_S = 5.0  # with what a failure or a finished capture left to do
SCRUB_EVERY_S = 15.0  # lets a burst of deletions share one pass over a large database
EXPIRY_EVERY_S = 60.0
PROBE_BYTES = 2**16  # about one enrolled walk


class Site:
    """Ready to answer once constructed: the model is loaded, and the cameras are connecting."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.version = settings, version("gaitwatch")
        self.upload_folder = settings.data_dir / "uploads"
        self._check_cluster: Callable[[], None] = lambda: None
        with ExitStack() as stack:
            database = Database(settings, "replica" if settings.nats_url else "alone")
            self._database = stack.enter_context(closing(database))
            self._prepare_folders()
            # Each raises while identify or enrolment cannot work.
            self.health_checks: list[Callable[[], object]] = [
                database.probe,
                self._probe_folders,
                self.status,
                self.check_membership,
            ]
            self.keys, self.audit = KeyStore(database, settings.admin_key), AuditLog(database)
            self.enrolments = EnrolmentStore(database)
            self.events = EventStore(database, [MQTT] if settings.mqtt_url else [])
            self.analysts = stack.enter_context(closing(Analysts(settings.upload_workers)))
            self.analysts.warm_up()
            self.gallery = stack.enter_context(closing(Gallery(SubjectStore(database), settings.projection)))
            self.feed = Feed(self.events, lambda: self.gallery.current().identities)
            self.deliveries = Deliveries(database, self.feed, settings)
            self.sources = Sources(SourceStore(database))
            self._matcher = matcher = LiveMatcher(self.gallery, self.sources, self.events)
            self.fleet = stack.enter_context(closing(Fleet(database, settings, matcher, self._hear, self._connect)))
            self.fleet.reconcile()
            stack.enter_context(closing(self.deliveries)).start(lambda: self.fleet.hub.delivers, self.fleet.statuses)
            self._keep_house(stack.enter_context(closing(Housekeeping())))
            self._parts = stack.pop_all()

    def status(self) -> SiteStatus:
        roster = self.gallery.current()
        return SiteStatus(
            version=self.version,
            paused=self.fleet.plan().paused,
            verify_only=self.settings.verify_only,
            subjects=len(roster.identities),
            model="refitting" if roster.unfitted else "current",
            erasure="pending" if roster.unfitted or self._database.needs_scrub else "complete",
            event_days=self.settings.event_days,
            mqtt_error=self.deliveries.mqtt.error if self.deliveries.mqtt else None,
        )

    def check_membership(self) -> None:
        """A replica that the cluster has refused may have the wrong data, so it must answer from none."""
        try:
            self._check_cluster()
        except InputError as refusal:
            raise UnavailableError(refusal.code, refusal.message) from None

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

    def _probe_folders(self) -> None:
        self.upload_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.upload_folder, None):  # None is TMPDIR, where uploads wait
            with TemporaryFile(dir=folder) as file:
                file.write(bytes(PROBE_BYTES))

    def _connect(self, receive: Receive, hear: Hear) -> Hub:
        if not self.settings.nats_url:
            return LocalHub(self.settings.media_folder, receive, hear)
        from gaitwatch.cluster.replica import ClusterHub

        hub = ClusterHub(self.settings, self._database.site_id(), receive, hear)
        self._check_cluster = hub.check
        return hub

    def _hear(self, message: Message) -> None:
        self.feed.publish(message)
        self.deliveries.stir(message)

    def _scrub(self) -> bool:
        """True while there is more to do. The files come last, so that they are rewritten once."""
        if self.events.sweep():
            return True
        self._database.scrub()
        return False

    def _keep_house(self, jobs: Housekeeping) -> None:
        event_s, audit_s = self.settings.event_days * DAY_S, self.settings.audit_days * DAY_S
        catch_up_s = FOLLOW_REPLICAS_EVERY_S if self.settings.nats_url else CATCH_UP_EVERY_S
        jobs.every(catch_up_s, "following the gallery", self.gallery.current)
        jobs.every(catch_up_s, "assigning cameras", self.fleet.reconcile)
        jobs.every(catch_up_s, "following webhooks", self.deliveries.reconcile)
        jobs.every(catch_up_s, "saving what sources have learned", self.sources.save)
        jobs.every(CATCH_UP_EVERY_S, "forgetting recent walks", self._matcher.forget_old_walks)
        jobs.every(CATCH_UP_EVERY_S, "noticing moved cameras", self.fleet.relearn_moved_cameras)
        jobs.every(EXPIRY_EVERY_S, "expiring sources", lambda: self.sources.expire(time.time() - event_s))
        jobs.every(SCRUB_EVERY_S, "scrubbing the database", self._scrub)
        jobs.every(SCRUB_EVERY_S, "expiring captures", self.fleet.captures.expire)
        jobs.every(min(EXPIRY_EVERY_S, event_s), "expiring events", lambda: self.events.expire(time.time() - event_s))
        jobs.every(EXPIRY_EVERY_S, "expiring the audit log", lambda: self.audit.expire(time.time() - audit_s))
