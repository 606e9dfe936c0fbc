"""Ids and names in any script."""

import unicodedata
from contextlib import closing

import pytest

from gaitwatch.settings import Settings
from gaitwatch.storage.database import Database
from harness.answers import assert_problem
from harness.site_parts import enrol

GROWING = "\u095b" * 101  # each becomes two characters when it is composed


def test_an_id_that_grows_too_long_is_refused(service, clip):
    assert_problem(service.upload(f"/admin/subjects/{GROWING}/clips", clip(4)), 422, "invalid_request")
    assert_problem(
        service.http.post("/admin/captures", json={"subject": GROWING, "camera": "a"}), 422, "invalid_request"
    )
    assert len(service.enrol(GROWING[:100], clip(4))["id"]) == 200


def test_a_stored_id_that_is_too_long_can_be_exported_and_erased(service, observation):
    stored = unicodedata.normalize("NFC", GROWING)
    with closing(Database(Settings(data_dir=service.data_dir), "beside")) as database:
        enrol(database, stored, observation(4))
    assert service.get("/admin/subjects", after=stored)["items"] == []
    assert service.http.get(f"/admin/subjects/{stored}/export").is_success
    assert service.http.delete(f"/admin/subjects/{stored}").status_code == 204


@pytest.mark.both_databases
def test_a_search_ignores_case_in_any_script(service, clip):
    service.enrol("Élodie", clip(4))
    service.http.patch("/admin/subjects/Élodie", json={"name": "ЖАННА Zoe\u0308"})
    for search in ("élodie", "e\u0301lo", "жанна", "ZOË"):
        assert [each["id"] for each in service.get("/admin/subjects", search=search)["items"]] == ["Élodie"]
    first = service.get("/admin/subjects", search="T", limit=1)
    rest = service.get("/admin/subjects", search="T", after=first["next"])
    assert [each["id"] for each in first["items"] + rest["items"]] == ["three", "two"]
