"""Which format a database is in, and its way to the present one."""

import sqlalchemy as sa

from gaitwatch.errors import InputError

FORMAT = "3"  # the last step in migrations/versions/
VERSION_TABLE = "alembic_version"


def stored_format(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()


def migrate(connection: sa.Connection) -> None:
    stored = stored_format(connection)
    if stored == FORMAT:
        return
    # Alembic is slow to import, and few starts need it.
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "gaitwatch.storage:migrations")
    if stored not in [None, *(step.revision for step in ScriptDirectory.from_config(config).walk_revisions())]:
        raise InputError("newer_format", "The data was written by a newer gaitwatch. Upgrade this one.")
    command.upgrade(config, "head")
