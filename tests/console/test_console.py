import csv
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from harness.browser import Console
from harness.service import KEY, Service, wait_for

pytestmark = pytest.mark.needs("chromium")

ODD_ID = "Zoë/<img src=x>"


def test_from_nothing_to_a_live_match_and_back(browser, tmp_path, clip):
    with Service(tmp_path) as service:
        console = Console(browser, service.address)
        page = console.page
        console.check("sign-in")
        console.sign_in(KEY)
        console.sees("Three steps to a recognised walk")
        console.check("first-steps")

        console.open("Subjects")
        console.sees("Nobody is enrolled yet")
        console.fill("New subject's id", ODD_ID)
        console.click("Enrol")
        console.sees("Not enrolled yet")
        console.drop(clip(1, 0), clip(1, 1))
        expect(page.get_by_alt_text("Moving silhouette")).to_have_count(2)
        console.fill("Name", "Walker <b>one</b>")
        console.click("Save name")
        expect(page.get_by_role("heading", level=1)).to_have_text("Walker <b>one</b>")
        console.check("subject")

        shutil.copy(clip(1, 0), service.media / "door.mp4")
        console.open("Cameras")
        console.click("Add camera")
        console.fill("Name", "front door")
        console.fill("Address", "door.mp4")
        page.get_by_text("More settings").click()
        page.get_by_label("Replay a file for ever").check()
        expect(page.get_by_label("Save CPU while the scene is empty")).to_be_checked()
        page.get_by_label("Save CPU while the scene is empty").uncheck()
        console.click("Test connection")
        console.sees("It works: h264, 480×270")
        console.check("camera-form")
        console.click("Save camera")
        console.sees("Online")
        console.check("cameras")
        assert service.camera("front door")["gate"] is False

        console.open("Live")
        expect(page.locator(".figure.good text")).to_have_text("Walker <b>one</b>")
        expect(page.get_by_label("Latest walks")).to_contain_text("Walker <b>one</b>")
        console.check("live")

        console.open("Events")
        console.click("Review")
        expect(page.get_by_alt_text("Energy image")).to_have_count(2)
        console.check("review")
        console.click("Confirm match")
        expect(page.get_by_role("table")).to_contain_text("Confirmed")
        page.get_by_label("Review", exact=True).select_option("confirmed")
        expect(page.locator("tbody tr")).to_have_count(1)
        pictures_asked = sum(url.endswith("/live") for url in console.requests)
        console.check("events")
        with page.expect_download() as saved:
            console.click("Export CSV")
        (row,) = csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines())
        assert (row["subject"], row["review"]) == (ODD_ID, "confirmed")
        assert sum(url.endswith("/live") for url in console.requests) == pictures_asked > 0

        console.open("Subjects")
        page.get_by_role("link", name=ODD_ID).click()
        with page.expect_download() as saved:
            console.click("Export data")
        assert "subject.json" in zipfile.ZipFile(saved.value.path()).namelist()
        console.click("Delete subject")
        console.check("delete")
        console.click("Delete subject")
        console.sees("Nobody is enrolled yet")
        assert service.get("/admin/subjects")["items"] == []
        console.open("Audit log")
        expect(page.get_by_role("row").filter(has_text="subject.delete")).to_contain_text("erased")
        console.check("audit")

        assert console.errors == []
        assert all(url.removeprefix("blob:").startswith(service.address) and KEY not in url for url in console.requests)
        page.close()


def test_a_clip_is_identified_and_verified(console, clip, two_at_once):
    console.sign_in(KEY)
    console.open("Check a clip")
    console.drop(two_at_once)
    console.sees("2 walks in pair.mp4")
    expect(console.page.get_by_label("Timeline").get_by_role("button", name="one", exact=True)).to_be_visible()
    expect(console.page.get_by_alt_text("Energy image")).to_have_count(8)
    console.sees("Another person in view at the same time")
    console.check("identify")
    console.page.get_by_label("Task").select_option("verify")
    console.fill("Subject", "two")
    console.drop(clip(3))
    console.sees("Not verified")
    console.fill("Subject", "three")
    console.page.keyboard.press("Escape")
    console.click("Check it again")
    console.sees(re.compile("^Verified"))
    console.sees("At most 1 stranger in 100 is this alike")
    console.page.get_by_label("All the walks are one person's").check()
    console.fill("Filmed by", "side door")
    console.drop(clip(3, 2), clip(3, 3))
    console.sees("2 walks together: Verified as three")
    console.check("combined")
    console.open("Calibration")
    expect(console.page.get_by_role("row").filter(has_text="side door")).to_contain_text("Nobody is enrolled from it")
    console.check("sources")
    console.click("Erase what side door has learned")
    console.click("Erase")
    expect(console.page.get_by_role("row").filter(has_text="side door")).to_have_count(0)
    assert console.errors == []


def test_a_walker_is_picked_from_a_clip_and_from_a_camera(console, service, clip, two_at_once, tmp_path):
    service.replay("gate", clip(4), loop=True)
    (tmp_path / "notes.mp4").write_text("not a video " * 100)
    console.sign_in(KEY)
    console.open("Subjects")
    console.check("subjects")
    console.fill("New subject's id", "new")
    console.click("Enrol")
    console.click("Start capturing")
    console.drop(two_at_once, tmp_path / "notes.mp4")
    console.sees("notes.mp4: The file is not a video")
    expect(console.page.get_by_role("img", name="The walker")).to_have_count(2)
    console.page.locator(".gait").get_by_role("checkbox").first.check()
    console.check("choosing")
    console.click("Enrol the ticked walks")
    expect(console.page.get_by_role("heading", name="1 walk")).to_be_visible()
    console.click("Enrol walker 2")
    console.sees("This walk matches 'one'")
    console.sees("Matches another subject")
    console.click("Delete walk 2")
    console.click("Delete")
    wait_for(lambda: service.get("/admin/subjects/new")["walk_count"] == 1)
    assert service.identify(clip(4, 2))["walks"][0]["subject"] == "new"
    console.drop(clip(2, 0))
    console.sees("almost surely that of 'two'")
    console.click("Enrol it anyway")
    console.sees("This walk matches 'two'")


def test_zones_are_drawn_by_pointer_and_by_keyboard(console, service, clip):
    service.replay("gate", clip(4), loop=True)
    service.await_state("gate", "online")
    console.sign_in(KEY)
    console.open("Cameras")
    console.click("Draw zones")
    canvas = console.page.get_by_label("Zone drawing")
    expect(canvas.locator("img")).to_have_js_property("naturalWidth", 480)
    box = canvas.bounding_box()
    for x, y in ((0.005, 0.6), (0.995, 0.6), (0.5, 0.995)):
        canvas.click(position={"x": x * box["width"], "y": y * box["height"]})
    console.click("Finish zone")
    console.page.get_by_label("Ignore").check()
    canvas.focus()
    for key in ["Enter", *["ArrowUp"] * 8, "Enter", *["ArrowLeft"] * 8, "Enter"]:
        console.page.keyboard.press(key)
    console.check("zones")
    console.click("Save zones")
    camera = wait_for(lambda: (now := service.camera("gate"))["watch"] and now)
    corners = [value for kind in ("watch", "ignore") for corner in camera[kind][0] for value in corner]
    assert corners == pytest.approx([0, 0.6, 1, 0.6, 0.5, 1, 0.5, 1, 0.5, 0.8, 0.3, 0.8], abs=0.01)
    assert console.errors == []


def test_an_admin_runs_the_site_and_a_viewer_only_looks(console, service):
    page = console.page
    console.sign_in("wrong")
    console.sees("This key is not valid.")
    console.sign_in(KEY)
    console.open("Calibration")
    console.sees("of walks missed: verify")
    console.check("calibration")
    console.open("Webhooks")
    console.fill("URL", "http://127.0.0.1:9/secret-path")
    console.click("Add webhook")
    expect(page.get_by_label("Copy it now")).to_have_value(re.compile("^whsec_"))
    console.click("Done")
    console.sees("Every walk")
    console.check("webhooks")
    console.click("Pause recognition")
    console.sees("Recognition is paused")
    console.open("Keys")
    console.fill("Name", "lobby")
    console.click("Make key")
    key = page.get_by_label("Copy it now").input_value()
    page.keyboard.press("Escape")
    console.check("keys")

    console.click("Sign out")
    console.sign_in(key)
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Live", "Events"])
    service.http.delete("/admin/keys/lobby")
    expect(page.get_by_label("API key")).to_be_visible()
