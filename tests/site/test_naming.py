"""Sources, sums of walks and the enrolment checks, through the service."""

import json
from contextlib import closing

import pytest

from gaitwatch.settings import Settings
from gaitwatch.site.sources import Sources
from gaitwatch.storage import tables
from gaitwatch.storage.database import Database
from gaitwatch.storage.sources import SourceStore
from gaitwatch.synthetic.film import PASS_S, Crossing, Walker, film
from harness import datasets
from harness.answers import assert_problem
from harness.made_up import fitted, gallery, signature
from harness.service import wait_for
from harness.site_parts import bytes_in, count, pieces, sealed_values


def in_turn(folder, *walkers):
    crossings = [Crossing(each, (place + 0.5) * PASS_S, 180 * place) for place, each in enumerate(walkers)]
    return film(folder / "in-turn.mp4", crossings, len(walkers) * PASS_S)


def passing_walks(service):
    return {each["source"]: each["passing_walks"] for each in service.get("/admin/calibration")["sources"]}


def test_a_source_is_stored_with_a_walk_and_can_be_given_later(service, clip):
    assert service.enrol("new", clip(7), source="Tür/1")["sources"] == {"Tür/1": 1}
    assert service.enrol("new", clip(7, 1))["sources"] == {"Tür/1": 1}
    assert service.cli("enrol", "new", clip(7, 1), "--source", "yard").returncode == 0
    assert [walk["source"] for walk in service.get("/admin/subjects/new/walks")["items"]] == ["Tür/1", "yard"]
    report = service.get("/admin/calibration")
    by_source = {each["source"]: each for each in report["sources"]}
    assert [by_source[name]["people"] for name in (None, "Tür/1", "yard")] == [3, 1, 1]
    assert (report["other_day"]["walks"], by_source["yard"]["same_day"]) == (2, {"misses": None, "walks": 0})
    assert "5 more people" in by_source["yard"]["advice"] and "another day" in report["advice"][0]


def test_only_a_named_source_learns_and_it_is_erased_on_request_or_with_its_camera(service, clip):
    for query in ({}, {"source": "gate/2"}, {"source": "gate/2"}):
        service.identify(clip(8), **query)
    service.upload("/verify", clip(9), subject="one", source="gate/2").raise_for_status()
    service.replay("hall", clip(8))
    wait_for(lambda: service.events(camera="hall"))
    assert passing_walks(service) == {None: 0, "gate/2": 2, "hall": 1}
    assert service.cli("erase-source", "gate/2").returncode == 0
    service.http.delete("/admin/cameras/hall").raise_for_status()
    assert passing_walks(service) == {None: 0}


@pytest.mark.both_databases
def test_only_sums_of_many_people_are_stored_and_no_replica_revives_them(tmp_path, new_database):
    recogniser = fitted(gallery(6, "desk"))

    def pass_by(sources, source, people):
        for take, person in enumerate(people):
            sources.learn(recogniser.score(signature(person, take), source, sources.statistics(source)))
        sources.save()

    with closing(Database(Settings(data_dir=tmp_path, **new_database()))) as database:
        one, other = Sources(SourceStore(database)), Sources(SourceStore(database))
        pass_by(one, "home", [100, 101] * 30)
        pass_by(one, "door", range(100, 110))
        assert count(database, tables.sources) == 0
        for replica in (one, other):
            pass_by(replica, "door", range(110, 140))
        ((sealed, plain),) = sealed_values(database).items()
        assert Sources(SourceStore(database)).statistics("door").walks == 30
        assert plain[400:424] not in bytes_in(tmp_path)

        one.erase("door", "tester")
        pass_by(other, "door", range(140, 160))
        assert (count(database, tables.sources), one.statistics("door"), other.statistics("door")) == (0, None, None)
        assert not any(piece in bytes_in(tmp_path) for piece in pieces(sealed))
        one.expire(before_s=float("inf"))
        assert one.statistics("home") is None


def test_one_persons_clips_are_added_up(service, clip):
    clips = [clip(2, day) for day in (2, 3, 4)]
    assert_problem(service.upload("/identify", *clips), 422, "too_many_files")
    found = service.upload("/identify", *clips, same_person=True).json()
    combined = found["combined"]
    assert [walk["file"] for walk in found["walks"]] == [each.name for each in clips]
    assert (combined["decision"], combined["subject"], combined["walks_counted"]) == ("match", "two", 3)
    assert combined["score"] == combined["candidates"][0]["score"] > min(walk["score"] for walk in found["walks"])
    assert "combined" not in service.identify(clips[0])
    verdicts = [service.upload("/verify", *clips, subject=each, same_person=True).json() for each in ("one", "two")]
    assert [(each["verified"], each["combined"]["subject"]) for each in verdicts] == [(False, None), (True, "two")]

    printed = service.cli("identify", *clips, "--same-person")
    assert "At most 1 stranger in 100 is this alike" in " ".join(printed.stdout.split())
    assert json.loads(service.cli("verify", "two", *clips, "--same-person", "--json").stdout)["verified"]


def test_two_people_at_once_are_not_one_person(service, two_at_once):
    assert_problem(service.upload("/identify", two_at_once, same_person=True), 422, "several_people")


def test_someone_who_comes_back_is_added_up_in_a_clip_and_on_a_camera(service, tmp_path):
    returning = in_turn(tmp_path, *[Walker.numbered(1).on_day(2)] * 2)
    assert [walk["walks_counted"] for walk in service.identify(returning)["walks"]] == [1, 2]
    service.replay("returns", returning)
    wait_for(lambda: len(service.events(camera="returns")) == 2)
    assert [(each["walks_counted"], each["subject"]) for each in service.events(camera="returns")] == [
        (1, "one"),
        (2, "one"),
    ]


@pytest.mark.parametrize("route", ["/admin/subjects/new", "/admin/subjects/two", "/admin/calibration/people/new"])
def test_another_subjects_walk_is_refused_unless_forced(service, clip, route):
    before = service.get("/admin/subjects")
    refusal = service.upload(f"{route}/clips", clip(1, 0))
    assert_problem(refusal, 409, "matches_another_subject")
    assert refusal.json()["subject"] == "one"
    assert (service.get("/admin/subjects"), service.get("/admin/calibration/people")["items"]) == (before, [])

    forced = service.upload(f"{route}/clips", clip(1, 0), force=True).json()
    walk = service.get(f"{route}/walks")["items"][-1]
    service.http.delete(f"{route}/walks/{walk['id']}").raise_for_status()
    assert (forced["warnings"][0]["code"], forced["doubtful_walks"]) == ("matches_another_subject", 1)
    assert walk["doubt"] == "matches_another_subject"


def test_a_calibration_persons_walk_is_refused_and_ones_own_never(service, clip):
    service.upload("/admin/calibration/people/extra/clips", clip(7)).raise_for_status()
    refused = service.cli("enrol", "new", clip(7))
    assert refused.returncode == 1 and "calibration person 'extra'" in " ".join(refused.stdout.split())
    assert service.cli("enrol", "new", clip(7), "--force").returncode == 0
    assert service.enrol("new", clip(7))["walks"][0]["duplicate"]
    assert [service.enrol("eight", clip(8, day))["walk_count"] for day in range(4)] == [1, 2, 3, 4]


def test_two_people_one_after_the_other_are_not_enrolled_as_one(service, tmp_path):
    both = in_turn(tmp_path, Walker.numbered(7), Walker.numbered(8))
    refusal = service.upload("/admin/subjects/new/clips", both)
    assert_problem(refusal, 422, "several_people")
    assert service.http.get("/admin/subjects/new").status_code == 404
    assert service.enrol("new", both, track=refusal.json()["walkers"][0]["track"])["walk_count"] == 1
    assert service.enrol("new", both, force=True)["walk_count"] == 2
    assert service.enrol("nine", in_turn(tmp_path, *[Walker.numbered(9)] * 2))["walk_count"] == 2


def test_a_camera_whose_rate_is_not_supported_is_warned_about(service, clip):
    warnings = service.replay("strict", clip(1, 2), far=0.0001, paused=True)["warnings"]
    assert [each["code"] for each in warnings] == ["far_not_supported"] and "1%" in warnings[0]["advice"]
    assert service.http.patch("/admin/cameras/strict", json={"far": 0.01}).json()["warnings"] == []


@pytest.mark.needs("ffmpeg")
def test_half_width_footage_is_inconclusive_also_for_the_subject_enrolled_from_it(service, clip, tmp_path):
    def half_width(walker):
        datasets.ffmpeg("-i", clip(walker), "-vf", "scale=iw/2:ih,setsar=1", tmp_path / f"{walker}.mp4")
        return tmp_path / f"{walker}.mp4"

    as_stored = {"aspect": 240 / 270}  # or it would be corrected
    service.enrol("narrow", half_width(7), **as_stored)
    for walker in (8, 9):
        (walk,) = service.identify(half_width(walker), **as_stored)["walks"]
        assert (walk["decision"], walk["reason"], walk["stranger_chance"]) == ("inconclusive", "unfamiliar_footage", 1)


@pytest.mark.needs("ffmpeg")
def test_a_camera_that_is_pointed_elsewhere_forgets_what_it_learned(service, clip, tmp_path):
    elsewhere = ["-f", "lavfi", "-i", "smptebars=size=480x270:rate=25:duration=20"]
    joined = ["-filter_complex", "[0]setsar=1[first];[first][1]concat", "-g", 25, tmp_path / "moved.mp4"]
    datasets.ffmpeg("-i", clip(8), *elsewhere, *joined)
    service.replay("turned", tmp_path / "moved.mp4")
    wait_for(lambda: passing_walks(service).get("turned") == 1)
    wait_for(lambda: "turned" not in passing_walks(service))
    assert [each["code"] for each in service.camera("turned")["warnings"]] == ["view_moved"]
