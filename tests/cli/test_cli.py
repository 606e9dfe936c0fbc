import json
import shutil
import subprocess
import sys
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaitwatch
from gaitwatch.cli.output import plain
from gaitwatch.errors import NotFoundError
from gaitwatch.synthetic.film import Walker, film
from harness.mask_clips import FPS, mask_zip
from harness.rtsp import free_port
from harness.service import KEY, run_cli


def outcomes(done):
    return sorted((each["subject"], each["outcome"], each["code"]) for each in json.loads(done.stdout)["items"])


def test_a_folder_of_people_is_enrolled_as_it_comes_and_can_be_resumed(service, clip, tmp_path):
    zoe, spaced = tmp_path / unicodedata.normalize("NFD", "Zoë"), tmp_path / "van der Berg #2"
    for folder in (zoe / "day 2", spaced, tmp_path / "nothing yet", tmp_path / "__MACOSX"):
        folder.mkdir(parents=True)
    for junk in (tmp_path / ".DS_Store", zoe / ".DS_Store", zoe / "._WALK 1.MP4", zoe / "Thumbs.db", zoe / "face.JPG"):
        junk.write_text("junk")
    shutil.copy(clip(4, 0), zoe / "WALK 1.MP4")
    shutil.copy(clip(4, 1), zoe / "day 2" / "é.mp4")
    (spaced / "walk.mp4").write_bytes(clip(5).read_bytes()[:9000])

    first = service.cli("enrol", tmp_path, "--json")
    assert first.returncode == 1
    assert outcomes(first) == [
        ("Zoë", "enrolled", None),
        ("Zoë", "enrolled", None),
        ("nothing yet", "failed", "no_recordings"),
        ("van der Berg #2", "failed", "truncated_video"),
    ]
    shutil.copy(clip(5), spaced / "walk.mp4")
    (tmp_path / "nothing yet").rmdir()
    second = service.cli("enrol", tmp_path)
    assert (second.returncode, second.stdout.splitlines()[-1]) == (0, "already_enrolled: 2, enrolled: 1")
    assert len(service.get("/admin/audit", subject="Zoë")["items"]) == 2  # they were not even sent again
    assert service.identify(clip(4, 2))["walks"][0]["subject"] == "Zoë"


def test_a_folder_of_masks_is_one_recording(service, tmp_path):
    zipfile.ZipFile(mask_zip(tmp_path / "masks.zip", Walker.numbered(4))).extractall(frames := tmp_path / "frames")
    options = ("--input", "silhouettes", "--fps", FPS, "--json")
    assert outcomes(service.cli("enrol", "new", frames, "--name", "New", *options)) == [("new", "enrolled", None)]
    (walk,) = json.loads(service.cli("identify", tmp_path / "masks.zip", *options).stdout)["walks"]
    assert (walk["subject"], walk["name"]) == ("new", "New")
    assert walk["cycle_s"] == pytest.approx(Walker.numbered(4).person.cycle_s, rel=0.03)


def test_exit_codes_say_what_happened(service, clip, tmp_path):
    empty = film(tmp_path / "empty.mp4", [], 2)
    cases = [
        (("verify", "one", clip(1, 2)), {}, 0, "Verified."),
        (("verify", "nobody", clip(1)), {}, 1, "Nobody is enrolled as 'nobody'"),
        (("identify", "missing.mp4"), {}, 2, "missing"),
        (("identify", clip(4)), {}, 3, "No subject is alike enough"),
        (("identify", empty), {}, 4, "Nobody was seen walking"),
        (("subjects",), {"server": f"127.0.0.1:{free_port()}"}, 5, "Is `gaitwatch serve` running?"),
        (("identify", clip(1)), {"key": "wrong"}, 6, "valid key"),
    ]
    for arguments, settings, code, text in cases:
        done = service.cli(*arguments, **settings)
        assert (done.returncode, text in done.stdout + done.stderr) == (code, True), done


def test_subjects_and_keys_are_managed(service, clip, tmp_path):
    service.enrol("a/b", clip(4))
    assert "\\x1b[2J[b]" in service.cli("subjects", "rename", "a/b", "\x1b[2J[b]").stdout
    assert [each["id"] for each in json.loads(service.cli("subjects", "--search", "/", "--json").stdout)["items"]] == [
        "a/b"
    ]
    service.cli("subjects", "export", "a/b", tmp_path / "a.zip")
    assert json.loads(zipfile.ZipFile(tmp_path / "a.zip").read("subject.json"))["walk_count"] == 1
    key = service.cli("keys", "create", "desk", "--role", "operator").stdout.strip()
    assert service.cli("subjects", "delete", "a/b", "--yes", key=key).returncode == 6
    assert service.cli("subjects", "delete", "a/b").returncode == 1  # nobody answered the question
    assert service.cli("subjects", "delete", "a/b", "--yes").returncode == 0
    service.cli("keys", "revoke", "desk")
    assert "subject.delete" in service.cli("audit", "--limit", 2).stdout and "desk" not in service.cli("keys").stdout


def test_events_are_followed_reviewed_and_saved(service, clip, tmp_path):
    service.http.patch("/admin/subjects/two", json={"name": '=HYPERLINK("x"), é'})
    service.replay("@door", clip(2, 2), loop=True)
    event = json.loads(service.cli("events", "--follow", "--json", "--camera", "@door", "--limit", 1).stdout)
    assert (event["subject"], event["final"]) == ("two", True)
    assert "rejected" in service.cli("review", event["id"], "rejected").stdout
    assert service.http.get(f"/events/{event['id']}/preview").status_code == 404
    service.cli("events", "--camera", "@door", "--since", "2020-01-01", "--csv", tmp_path / "events.csv")
    service.http.patch("/admin/subjects/two", json={"name": None})
    assert ""","'@door","match","two","'=HYPERLINK(""x""), é",""" in (tmp_path / "events.csv").read_text("utf-8-sig")


def test_backup_rotation_and_restore(service, tmp_path):
    assert "does NOT hold the encryption key" in service.cli("backup", tmp_path / "backup").stdout
    assert "Stop it first" in service.cli("rotate-key").stderr
    assert "--key-file" in run_cli("restore", tmp_path / "backup", data_dir=tmp_path / "new").stderr
    assert not (tmp_path / "new").exists()
    key_file = service.data_dir / "encryption.key"
    assert run_cli("restore", tmp_path / "backup", "--key-file", key_file, data_dir=tmp_path / "new").returncode == 0
    assert "is a new key" in run_cli("rotate-key", data_dir=tmp_path / "new").stdout


def test_the_library_needs_few_lines(service, clip):
    (walk,) = gaitwatch.find_walks(clip(1)).walks
    with gaitwatch.Client(service.address, KEY) as client:
        sent = []
        (decided,) = client.identify(clip(1), progress=lambda done, total: sent.append(done / total)).walks
        assert (decided.subject, decided.start_s, sent[-1]) == ("one", pytest.approx(walk.start_s, abs=0.001), 1)
        with pytest.raises(NotFoundError) as refusal:
            client.subject("nobody")
    assert refusal.value.code == "subject_not_found"


def test_the_client_and_the_help_load_nothing_heavy():
    code = (
        "import sys, gaitwatch.cli.main, gaitwatch.client.bulk; print(*{'numpy', 'av', 'sqlalchemy'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


@given(st.text())
def test_no_name_can_steer_a_terminal(name):
    assert plain(name).isprintable() and (plain(name) == name or not name.isprintable())


def test_a_folder_of_clips_is_identified_clip_by_clip(service, clip, tmp_path):
    (tmp_path / "day 2").mkdir()
    shutil.copy(clip(1, 2), tmp_path / "walk.mp4")
    shutil.copy(clip(2, 2), tmp_path / "day 2" / "walk.mp4")
    (tmp_path / "bad.mp4").write_text("no video")
    done = service.cli("identify", tmp_path, "--json")
    named = {walk["file"]: walk["subject"] for walk in json.loads(done.stdout)["walks"]}
    assert named == {str(tmp_path / "walk.mp4"): "one", str(tmp_path / "day 2" / "walk.mp4"): "two"}
    assert done.returncode == 1 and "bad.mp4: The file is not a video" in done.stderr
