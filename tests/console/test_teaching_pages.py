"""The teaching loop, as an admin goes through it."""

import pytest
from playwright.sync_api import expect

from harness.service import wait_for
from harness.site_parts import pass_by

pytestmark = pytest.mark.needs("chromium")


def test_a_camera_is_taught_someone_and_then_names_them(admin, service, clip):
    page = admin.page
    service.replay("foyer", clip(4, 2), paused=True, watch=[[[0, 0], [1, 0], [1, 1], [0, 1]]])
    admin.open("Unnamed walks")
    admin.sees("No camera keeps them")
    admin.open("Cameras")
    admin.click("Edit")
    admin.fill("Hours to keep unnamed walks", "48")
    admin.fill("Link to recordings", "http://127.0.0.1:9/{camera}/{start}")
    admin.click("Save camera")
    admin.click("Resume")
    admin.sees("Keeps unnamed walks for 2 days: 1 walk waiting")
    assert service.get("/admin/subjects", search="Four")["items"] == []
    page.get_by_role("link", name="1 walk waiting").click()
    (event,) = service.events(camera="foyer")
    expect(page.get_by_role("link", name="Open recording")).to_have_attribute("href", event["recording_url"])
    expect(page.get_by_alt_text("Energy image")).to_have_count(4)
    admin.sees("this alike")

    admin.click("Dismiss")
    admin.sees("No unnamed walks")
    admin.click("Undo")
    admin.click("Someone else…")
    page.get_by_label("They are not enrolled yet").check()
    admin.fill("New subject's id", "one")
    admin.click("Add to this subject")
    admin.refuses("New subject's id", "is taken")
    admin.fill("New subject's id", "Four")
    admin.click("Add to this subject")
    admin.sees("Added 1 walk to Four.")

    admin.open("Live")
    service.http.patch("/admin/cameras/foyer", json={})  # plays the file again
    expect(page.locator(".screen .zone.watch")).to_be_visible()
    expect(page.locator(".results")).to_contain_text("Four at")
    admin.sees("played to its end")
    expect(page.locator(".results")).to_contain_text("Four at", timeout=1)  # although they have left
    admin.open("Coverage")
    admin.sees("50% of 2 walks named")
    expect(page.get_by_role("row").filter(has_text="Four")).to_contain_text("1 walk")
    admin.check("coverage")

    admin.open("Live")
    expect(page.get_by_label("Latest walks")).to_contain_text("Four")
    service.http.delete("/admin/subjects/Four")
    admin.lacks("Four")


def test_a_group_is_assigned_in_one_step_unless_another_admin_was_quicker(admin, service, observation):
    page = admin.page
    service.add_camera("drive", "drive.mp4", paused=True, keep_unknown_h=1)
    first = pass_by(service, observation(6), camera="drive")
    service.http.post("/admin/subjects/six/walks", json={"events": [first]}).raise_for_status()
    service.http.patch("/admin/subjects/six", json={"name": "Sixten"})
    same = [pass_by(service, observation(6, 2), camera="drive", ago_s=ago_s) for ago_s in (300, 200, 100)]
    other = pass_by(service, observation(7), camera="drive")
    admin.open("Unnamed walks")
    group = page.get_by_role("article", name="3 walks on drive")
    group.get_by_role("checkbox").first.uncheck()
    admin.check("unnamed")
    group.get_by_role("button", name="This is Sixten").dblclick()
    admin.sees("Added 1 walk to Sixten.")  # the two are one film
    expect(page.get_by_role("article", name="1 walk on drive")).to_have_count(2)
    assert [bool(service.get(f"/events/{each}")["kept_until"]) for each in same] == [False, False, True]
    admin.click("Undo")
    expect(group).to_be_visible()
    assert service.get("/admin/subjects/six")["walk_count"] == 1

    service.http.post("/admin/kept-walks/dismissal", json={"events": [same[0], other]}).raise_for_status()
    group.get_by_role("button", name="This is Sixten").click()
    admin.sees("has just been dismissed")
    assert service.get("/admin/subjects/six")["walk_count"] == 1


def test_a_match_teaches_its_subject_or_the_one_it_really_was(admin, service, observation):
    for subject, walker in (("six", 6), ("seven", 7)):
        events = [pass_by(service, observation(walker), camera="ramp")]
        service.http.post(f"/admin/subjects/{subject}/walks", json={"events": events}).raise_for_status()
    wrong, right = (pass_by(service, observation(walker, 2), "six", camera="ramp") for walker in (7, 6))
    admin.visit("events?camera=ramp&review=pending")
    admin.click("Review")
    admin.click("Confirm, and add the walk")
    admin.sees("Added 1 walk to six.")
    admin.click("Refresh")
    expect(admin.page.locator("tbody tr")).to_have_count(1)
    admin.click("Review")
    admin.page.get_by_text("It was someone else").click()
    admin.page.locator("dialog").get_by_label("Subject", exact=True).fill("SEV")
    admin.page.get_by_role("option", name="seven").click()
    admin.click("Add to this subject")
    admin.sees("The match is rejected")
    wait_for(lambda: [service.get(f"/events/{each}")["review"] for each in (wrong, right)] == ["rejected", "confirmed"])
    admin.visit("subjects/seven")
    admin.sees(f"From event {wrong}")


def test_calibration_is_explained_and_its_people_are_kept_there(admin, service, clip):
    admin.open("Calibration")
    admin.sees("Start at 1%")
    admin.fill("New person's id", "extra")
    admin.click("Add")
    admin.sees("Not enrolled yet")
    admin.drop(clip(5))
    admin.sees("Enrolled 1 walk")
    admin.open("Calibration")
    admin.sees("rest on 4 walkers")
    admin.sees("The site has 3 subjects")
    admin.click("Erase extra")
    admin.click("Erase")
    admin.sees("rest on 3 walkers")
    assert service.get("/admin/calibration/people")["items"] == []
