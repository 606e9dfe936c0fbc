"""Starts and stops everything that one data folder needs."""

import logging
import shutil
import threading
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

from sqlalchemy.exc import OperationalError

from gaitwatch.events.feed import Feed
from gaitwatch.settings import Settings
from gaitwatch.site.access import Access
from gaitwatch.site.analysts import Analysts
from gaitwatch.site.fleet import Fleet
from gaitwatch.site.gallery import Gallery
from gaitwatch.storage.cameras import CameraStore
from gaitwatch.storage.database import Database
from gaitwatch.storage.events import EventStore
from gaitwatch.storage.subjects import SubjectStore

log = logging.getLogger(__name__)

EXPIRY_EVERY_S = 600.0


class Site:
    """Ready to answer once constructed: the model is loaded, and the cameras are connecting."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.upload_folder = settings.data_dir / "uploads"
        self._closing = threading.Event()
        with ExitStack() as stack:
            database = stack.enter_context(closing(Database(settings.data_dir)))
            shutil.rmtree(self.upload_folder, ignore_errors=True)  # what a crash left behind
            self.upload_folder.mkdir(mode=0o700)
            (settings.data_dir / "media").mkdir(exist_ok=True)
            self.analysts = stack.enter_context(closing(Analysts(settings.upload_workers)))
            self.gallery = stack.enter_context(closing(Gallery(SubjectStore(database), settings.projection)))
            self.feed = Feed(EventStore(database), self.gallery.ids)
            fleet = Fleet(CameraStore(database), self.gallery, self.feed, settings.media_folder)
            self.fleet = stack.enter_context(closing(fleet))
            self.access = Access(database, settings.admin_key)
            expiry = threading.Thread(target=self._expire_events, name="expiry", daemon=True)
            expiry.start()
            stack.callback(expiry.join)
            self._parts = stack.pop_all()

    def close(self) -> None:
        self._closing.set()
        self._parts.close()

    def _expire_events(self) -> None:
        while not self._closing.is_set():
            try:
                self.feed.store.expire(datetime.now(UTC) - timedelta(days=self.settings.event_days))
            except OperationalError:
                log.exception("old events could not be removed")
            self._closing.wait(EXPIRY_EVERY_S)
