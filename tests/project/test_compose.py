"""What can be checked without a Docker engine."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from gaitwatch.settings import Settings
from harness.datasets import REPOSITORY

pytestmark = pytest.mark.needs("docker-compose")


def services(folder, *options):
    shutil.copy(REPOSITORY / "docker-compose.yml", folder)
    command, clean = ["docker-compose", *options, "config", "--format", "json"], {"PATH": os.environ["PATH"]}
    return json.loads(subprocess.run(command, cwd=folder, env=clean, capture_output=True, check=True).stdout)[
        "services"
    ]


def test_only_the_api_is_published_and_no_secret_has_a_default(tmp_path):
    assert list(services(tmp_path)) == ["gaitwatch"]
    everything = services(tmp_path, "--profile", "*")
    ports = [(name, port["host_ip"]) for name, each in everything.items() for port in each.get("ports", [])]
    assert len(everything) == 6 and ports == [("gaitwatch", "127.0.0.1")]
    given = [name for each in everything.values() for name, value in each.get("environment", {}).items() if value]
    assert given == ["POSTGRES_USER"]


def test_every_setting_in_the_env_file_reaches_whoever_needs_it(tmp_path):
    def received(service):
        variables = services(tmp_path, "--profile", "cluster")[service]["environment"]
        return {value for name, value in variables.items() if name == f"GAITWATCH_{value}".upper()}

    (tmp_path / ".env").write_text("".join(f"GAITWATCH_{name.upper()}={name}\n" for name in Settings.model_fields))
    the_images, the_workers = {"host", "port", "data_dir"}, {"capacity", "labels"}
    assert received("gaitwatch") == Settings.model_fields.keys() - the_images - the_workers
    assert received("worker") == the_workers | {"nats_url", "cluster_key", "media_dir", "log_format"}


def test_the_cluster_gets_fresh_secrets_and_its_workers_no_database(tmp_path):
    script = [sys.executable, REPOSITORY / "docker" / "cluster_env.py"]
    assert [subprocess.run(script, cwd=tmp_path, capture_output=True).returncode for _ in range(2)] == [0, 1]
    cluster = services(tmp_path)
    assert sorted(cluster) == ["gaitwatch", "nats", "postgres", "worker"]
    variables = cluster["gaitwatch"]["environment"].items()
    settings = Settings(**{name.removeprefix("GAITWATCH_").lower(): value for name, value in variables if value})
    assert cluster["postgres"]["environment"]["POSTGRES_PASSWORD"] in settings.database_url.get_secret_value()
    given = [name for name, value in cluster["worker"]["environment"].items() if value]
    assert sorted(given) == ["GAITWATCH_CLUSTER_KEY", "GAITWATCH_NATS_URL"]
    assert not cluster["worker"]["networks"].keys() & cluster["postgres"]["networks"].keys()
