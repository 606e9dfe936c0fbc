"""A PostgreSQL that is silent, read-only or behind PgBouncer, and a network that forgets its connections."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from sqlalchemy.exc import OperationalError

from gaitwatch.settings import Settings
from gaitwatch.storage.codec import new_key_text
from gaitwatch.storage.database import Database
from gaitwatch.storage.rotation import rotate_key
from harness.answers import assert_problem
from harness.health import await_health, health
from harness.relay import Relay
from harness.servers import PgBouncer
from harness.service import Service, run_cli
from harness.site_parts import enrol

pytestmark = pytest.mark.needs("postgres")

OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


def test_a_silent_server_hangs_no_request(tmp_path, postgres, clip):
    with Service(tmp_path, database_url=postgres.new_database()) as service, ThreadPoolExecutor(50) as threads:
        service.enrol("one", clip(1))
        with postgres.frozen():
            requests = [("GET", "/status"), ("DELETE", "/admin/subjects/one")] * 25
            for answer in threads.map(lambda request: service.http.request(*request, timeout=25), requests):
                assert_problem(answer, 503, "database_unavailable")
            assert health(service) == "database_unavailable"
        await_health(service)
        assert service.identify(clip(1, 2))["walks"][0]["subject"] == "one"
    assert "Traceback" not in service.log


def test_a_server_that_was_read_only_is_outlasted(tmp_path, postgres, clip):
    """As a standby is during a failover."""
    url = postgres.new_database()
    with Service(tmp_path, database_url=url) as service, psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {admin.info.dbname} SET default_transaction_read_only = on")
        admin.execute(f"SELECT pg_terminate_backend(pid, 5000) {OTHERS}")
        assert_problem(service.upload("/admin/subjects/one/clips", clip(1)), 503, "database_unavailable")
        assert health(service) == "database_unavailable"
        admin.execute(f"ALTER DATABASE {admin.info.dbname} RESET default_transaction_read_only")
        await_health(service)
        assert service.enrol("one", clip(1))["walk_count"] == 1


def test_a_restart_after_a_power_loss_is_not_refused(tmp_path, postgres, clip):
    url = postgres.new_database()
    with Relay(postgres.port) as relay:
        with Service(tmp_path, database_url=postgres.through(relay.port, url)) as service:
            service.enrol("one", clip(1))
            relay.forget_connections()
            service.process.kill()
        with Service(tmp_path, database_url=url) as service:
            assert service.get("/status")["subjects"] == 1


@pytest.mark.needs("pgbouncer")
def test_a_service_that_was_cut_off_does_not_write_under_a_replaced_key(tmp_path, postgres, observation):
    def fails_with(text):
        with pytest.raises(OperationalError) as failure:
            enrol(cut_off, "one", observation(1))
        return text in str(failure.value)

    url, key = postgres.new_database(), new_key_text()
    with PgBouncer(postgres) as link:
        settings = Settings(database_url=postgres.through(link.port, url), encryption_key=key)
        with closing(Database(settings)) as cut_off:
            link.kill()
            with closing(Database(Settings(database_url=url, encryption_key=key))) as rival:
                link.start()
                assert fails_with("another gaitwatch")
                rotate_key(rival, new_key_text())
            assert fails_with("rotated")


@pytest.mark.needs("pgbouncer")
def test_everything_works_through_pgbouncer(tmp_path, postgres, clip):
    with PgBouncer(postgres) as bouncer:
        url = postgres.through(bouncer.port, postgres.new_database())
        with Service(tmp_path, database_url=url) as service, ThreadPoolExecutor(8) as threads:
            rival = threads.submit(run_cli, "rotate-key", data_dir=service.data_dir, database_url=url)
            service.enrol("one", clip(1))
            service.enrol("two", clip(2))
            assert {answer.status_code for answer in threads.map(service.http.get, ["/status"] * 100)} == {200}
            service.http.delete("/admin/subjects/two").raise_for_status()
            assert service.identify(clip(1, 2))["walks"][0]["subject"] == "one"
            assert service.cli("backup", tmp_path / "backup", database_url=url).returncode == 0
            assert "Another gaitwatch" in rival.result().stderr
            with psycopg.connect(url) as admin:  # an old snapshot would keep VACUUM from removing erased rows
                assert admin.execute(f"SELECT backend_xmin {OTHERS} AND query = 'SELECT'").fetchall() == [(None,)]
        assert run_cli("rotate-key", data_dir=service.data_dir, database_url=url).returncode == 0
