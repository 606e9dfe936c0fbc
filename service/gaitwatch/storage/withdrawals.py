"""Takes out of a backup's private copy what the site has erased, rejected, removed or paused since it was made."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from gaitwatch.schema.cameras import CameraConfig
from gaitwatch.storage import candidates, facts, tables
from gaitwatch.storage.codec import Codec
from gaitwatch.storage.kept_walks import is_waiting
from gaitwatch.storage.rows import pages
from gaitwatch.storage.tables import audit, cameras, events, kept_walks, place, previews


@dataclass(frozen=True)
class Withheld:
    """What a restore left out or paused."""

    subjects: int
    removed_cameras: list[str]
    paused_cameras: list[str]


def withhold(backup: sa.Connection, backup_key: Codec, site: sa.Connection, site_key: Codec) -> Withheld:
    subjects = _drop_erased(backup, site)
    _drop_erased_candidates(backup)
    _carry_reviews(backup, site)
    _drop_walks_no_longer_kept(backup, site)
    removed = _drop_removed_cameras(backup, site)
    paused = _pause_stopped_cameras(backup, backup_key, site, site_key)
    _carry_shorter_keeping(backup, backup_key, site, site_key)
    return Withheld(subjects, removed, paused)


def _drop_erased(backup: sa.Connection, site: sa.Connection) -> int:
    """The foreign keys take all that hangs on them."""
    for page in pages(site, tables.erased):
        backup.execute(tables.erased.insert().prefix_with("OR IGNORE"), page)
    gone = sa.select(tables.erased.c.key)
    for column in (tables.walks.c.key, tables.api_keys.c.hash, tables.webhooks.c.id, tables.outbox.c.destination):
        backup.execute(column.table.delete().where(column.in_(gone)))
    return backup.execute(tables.subjects.delete().where(tables.subjects.c.key.in_(gone))).rowcount


def _drop_erased_candidates(backup: sa.Connection) -> None:
    backup.exec_driver_sql("SAVEPOINT sweep")  # or each row would be a transaction
    candidates.sweep_all(backup)
    backup.exec_driver_sql("RELEASE sweep")


def _carry_reviews(backup: sa.Connection, site: sa.Connection) -> None:
    """The audit log knows of events that an earlier restore dropped, and the events of entries that have expired."""
    logged = [(each["event"], subject, each["review"], by) for _, subject, each, by in _logged(site, "event.review")]
    present = site.execute(
        sa.select(events.c.id, events.c.subject_key, events.c.review, events.c.reviewed_by).where(
            events.c.review.is_not(None)
        )
    )
    reviews = [dict(zip(("event", "subject", "given", "by"), each, strict=True)) for each in [*logged, *present]]
    same_event = (events.c.id == sa.bindparam("event"), events.c.subject_key == sa.bindparam("subject"))
    if reviews:
        given: dict[str, Any] = {"review": sa.bindparam("given"), "reviewed_by": sa.bindparam("by")}
        backup.execute(events.update().where(*same_event).values(given), reviews)
    # Confirming a rejected match later does not bring its preview back either.
    if rejected := [each for each in reviews if each["given"] == "rejected"]:
        theirs = sa.select(events.c.id).where(*same_event).scalar_subquery()
        backup.execute(previews.delete().where(previews.c.event_id == theirs), rejected)


def _drop_walks_no_longer_kept(backup: sa.Connection, site: sa.Connection) -> None:
    """A site that never had a camera cannot know, so there only their time counts."""
    backup.execute(kept_walks.delete().where(~is_waiting()))
    if facts.read(site, facts.CAMERAS_REVISION) is None:
        return
    waiting = sa.select(kept_walks.c.event_id).where(is_waiting())
    if gone := set(backup.scalars(waiting)) - set(site.scalars(waiting)):
        this = kept_walks.c.event_id == sa.bindparam("event")
        backup.execute(kept_walks.delete().where(this), [{"event": each} for each in gone])


def _drop_removed_cameras(backup: sa.Connection, site: sa.Connection) -> list[str]:
    latest = {each["camera"]: action for action, _, each, _ in _logged(site, "camera.add", "camera.remove")}
    removed = [camera for camera, action in latest.items() if action == "camera.remove"]
    return sorted(backup.scalars(cameras.delete().where(cameras.c.id.in_(removed)).returning(cameras.c.id)))


def _pause_stopped_cameras(backup: sa.Connection, backup_key: Codec, site: sa.Connection, site_key: Codec) -> list[str]:
    """A restore starts no camera that the site was not running, unless the site never had any."""
    if facts.read(site, facts.CAMERAS_REVISION) is None:
        return []
    running = {config.id for config in _configs(site, site_key) if not config.paused}
    stopped = [config for config in _configs(backup, backup_key) if not config.paused and config.id not in running]
    for config in stopped:
        _save(backup, backup_key, config.model_copy(update={"paused": True}))
    return [config.id for config in stopped]


def _carry_shorter_keeping(backup: sa.Connection, backup_key: Codec, site: sa.Connection, site_key: Codec) -> None:
    """A restore has no camera keep unnamed walks for longer than it does now."""
    hours = {config.id: config.keep_unknown_h for config in _configs(site, site_key)}
    for config in list(_configs(backup, backup_key)):
        if hours.get(config.id, config.keep_unknown_h) < config.keep_unknown_h:
            _save(backup, backup_key, config.model_copy(update={"keep_unknown_h": hours[config.id]}))


def _save(connection: sa.Connection, key: Codec, config: CameraConfig) -> None:
    sealed = key.seal(config.model_dump_json().encode(), place(cameras.c.config, config.id))
    connection.execute(cameras.update().filter_by(id=config.id).values(config=sealed))


def _configs(connection: sa.Connection, key: Codec) -> Iterator[CameraConfig]:
    for camera, sealed in connection.execute(sa.select(cameras).order_by(cameras.c.id)):
        yield CameraConfig.model_validate_json(key.open(sealed, place(cameras.c.config, camera)))


def _logged(site: sa.Connection, *actions: str) -> sa.CursorResult[str, str | None, dict[str, Any], str]:
    """Oldest first."""
    entries = sa.select(audit.c.action, audit.c.subject_key, audit.c.details, audit.c.actor)
    return site.execute(entries.where(audit.c.action.in_(actions)).order_by(audit.c.id))
