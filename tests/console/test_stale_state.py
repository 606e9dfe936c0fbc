"""A page shows what is so now: on a slow link, beside a second user, and when things fail."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from gaitwatch.synthetic.film import film
from harness.browser import ZONE
from harness.site_parts import pass_by

pytestmark = pytest.mark.needs("chromium")


def new_key(service, name, role):
    return service.http.post("/admin/keys", json={"name": name, "role": role}).json()["key"]


def teach(service, subject, walk, name):
    events = [pass_by(service, walk, camera="elsewhere")]
    service.http.post(f"/admin/subjects/{subject}/walks", json={"events": events}).raise_for_status()
    service.http.patch(f"/admin/subjects/{subject}", json={"name": name})


def test_a_capture_outlasts_a_reload_and_its_camera(admin, service, clip):
    def pause(camera, paused):
        service.http.patch(f"/admin/cameras/{camera}", json={"paused": paused})

    service.add_camera("a", "none.mp4", paused=True)
    service.replay("b", clip(4), loop=True)
    service.add_camera("c", "none.mp4", paused=True)
    admin.visit("subjects/new")
    admin.field("Camera").select_option("b")
    service.http.delete("/admin/cameras/a")
    expect(admin.field("Camera").locator("option")).to_have_text(["b", "c (paused)"])
    expect(admin.field("Camera")).to_have_value("b")
    admin.click("Start capturing")
    admin.sees("Capturing from b")
    admin.page.reload()
    admin.sees(re.compile(r"9:\d\d left"))
    admin.page.locator(".screen").scroll_into_view_if_needed()
    expect(admin.page.get_by_label("Live picture of b")).to_be_visible()

    pause("b", True)
    expect(admin.page.locator(".screen")).to_have_text("Paused")
    admin.requests.clear()
    admin.page.wait_for_timeout(1000)
    assert not any(url.endswith("/live") for url in admin.requests)
    (capture,) = service.get("/admin/captures", subject="new")["items"]
    service.http.delete(f"/admin/captures/{capture['id']}")
    admin.sees("The capture has ended")


def test_live_claims_nothing_while_the_service_is_away(admin, service, clip, observation):
    service.replay("gate", clip(4), loop=True)
    teach(service, "six", observation(6), "Sixten")
    pass_by(service, observation(6), "six")
    admin.sees("Online")
    admin.sees("Sixten")
    admin.page.context.set_offline(True)
    admin.sees("cannot be reached")
    admin.lacks("Online")
    admin.lacks("Sixten")
    admin.page.context.set_offline(False)
    admin.sees("Online")


def test_uploads_stop_with_their_subject_and_are_not_left_unasked(admin, service, clip):
    page = admin.page
    admin.visit("subjects/new")
    held = admin.hold(re.compile("/clips"))
    admin.sees("Not enrolled yet")
    admin.drop(clip(4, 0), clip(4, 2), clip(4, 0))
    admin.until(lambda: held).pop().abort()
    admin.sees("The service cannot be reached")
    admin.until(lambda: held).pop().continue_()
    admin.sees("Enrolled 1 walk")
    expect(page.locator(".gait")).to_contain_text(re.compile(rf"{clip(4, 2).name}\s*Added \d"))

    asked = admin.answer_next_question(yes=False)
    page.get_by_role("link", name="Keys").click()
    assert "not been sent" in admin.until(lambda: asked)[0]
    expect(page).to_have_url(re.compile("subjects/new$"))
    asked = admin.answer_next_question(yes=False)
    page.evaluate("setTimeout(() => location.reload())")
    assert admin.until(lambda: asked) == ["beforeunload"]

    admin.click("Try again")
    service.http.delete("/admin/subjects/new")
    admin.until(lambda: held).pop().continue_()
    expect(page.get_by_text("This person has been erased")).to_have_count(2)
    assert (held, service.http.get("/admin/subjects/new").status_code) == ([], 404)

    admin.drop(clip(4, 0), clip(4, 2))
    admin.until(lambda: held).pop().continue_()
    admin.until(lambda: held)
    admin.click("Delete subject")
    admin.click("Delete subject")
    admin.sees("3 subjects")
    assert service.http.get("/admin/subjects/new").status_code == 404


def test_each_clip_is_answered_under_its_claim(console, service, clip, observation, tmp_path):
    page = console.page
    teach(service, "z6", observation(6), "Zoë Adler")
    console.sign_in(new_key(service, "desk", "operator"))
    console.open("Check a clip")
    expect(console.field("False-accept rate").locator("option")).to_have_text(["10%", "3%", "1%"])
    console.field("Task").select_option("verify")
    console.fill("Subject", "zoe")
    console.drop(clip(3))
    console.refuses("Subject", "Nobody is enrolled as “zoe”")
    console.fill("Subject", " ZOE adler ")
    console.drop(clip(3), film(tmp_path / "empty.mp4", [], 1), clip(2))
    expect(page.get_by_text("Not verified as Zoë Adler in")).to_have_count(2)
    console.sees("No decision on Zoë Adler in empty.mp4")

    # As when another admin erases people while this page is open.
    page.route(
        re.compile("/verify"), lambda route: route.continue_(url=route.request.url.replace("far=0.01", "far=1e-4"))
    )
    console.fill("Subject", "three")
    console.lacks("verified as")
    console.drop(clip(3))
    console.sees("No decision on three")
    console.sees("lowest supported false-accept rate is 1%")


def test_a_review_is_the_stored_one_and_is_never_given_unseen(console, service, observation):
    page = console.page
    teach(service, "z6", observation(6), "Zoë Adler")
    event = pass_by(service, observation(6), "z6")
    console.sign_in(new_key(service, "day", "operator"))
    console.open("Events")
    console.fill("Subject", "adl")
    page.get_by_role("option", name="Zoë Adler (z6)").click()
    expect(page.locator("tbody tr")).to_have_count(1)

    page.route(re.compile(r"events/\d+/preview"), lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Review").press("Enter")
    console.sees("The preview did not load. The service cannot be reached.")
    expect(page.get_by_role("button", name="Confirm match")).to_be_disabled()
    console.click("Try again")
    console.click("Close")
    page.get_by_role("button", name="Review").press("Enter")
    expect(page.get_by_role("button", name="Confirm match")).to_be_enabled()
    page.keyboard.press("Enter")
    assert service.get(f"/events/{event}")["review"] is None
    console.click("Confirm match")
    console.sees("by day")

    night = {"X-API-Key": new_key(service, "night", "operator")}
    service.http.put(f"/events/{event}/review", json={"review": "rejected"}, headers=night)
    console.click("Refresh")
    expect(page.locator("tbody")).to_contain_text(re.compile(r"Rejected\s*by night"))
    page.set_viewport_size({"width": 915, "height": 412})
    box = page.get_by_role("button", name="Review").bounding_box()
    assert box["x"] + box["width"] < 915
    assert page.locator(".table").evaluate("table => table.scrollWidth <= table.clientWidth")

    console.click("Sign out")
    console.sign_in(new_key(service, "lobby", "viewer"))
    console.fill("Subject", "zoe adler ")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("zoe"))
    console.sees("by night")


def test_a_list_holds_only_the_rows_of_its_filters(admin, service, observation):
    page = admin.page
    rows = page.locator("tbody tr")
    now = datetime.now(ZoneInfo(ZONE))
    midnight = now.replace(hour=0, minute=0, second=0) - timedelta(days=1)
    for minutes in (-1, 1):
        pass_by(service, observation(6), camera="clock", ago_s=(now - midnight).total_seconds() - 60 * minutes)
    admin.visit("events?camera=clock")
    expect(rows).to_have_count(2)
    admin.fill("From", midnight.date().isoformat())
    expect(rows).to_contain_text(["00:01"])
    page.reload()
    expect(rows).to_have_count(1)
    expect(admin.field("Camera")).to_have_value("clock")
    admin.sees(f"Times are in {ZONE}")
    admin.fill("Until time", "10:00")
    admin.refuses("Until", "Give a date too")
    expect(rows).to_have_count(0)

    teach(service, "six", observation(6), "Sixten")
    for place, route, label, (slow, failing) in (
        ("events?camera=clock", "/events", "Decision", ("unknown", "match")),
        ("audit", "/admin/audit", "Action", ("subject.enrol", "subject.delete")),
    ):
        admin.visit(place)
        expect(rows.first).to_be_visible()
        held = admin.hold(re.compile(rf"v1{route}\?"))
        admin.field(label).select_option(slow)
        expect(rows).to_have_count(0)
        admin.field(label).select_option(failing)
        admin.until(lambda held=held: len(held) == 2)
        held[1].abort()
        with page.expect_response(re.compile(slow)):
            held[0].continue_()
        admin.sees("cannot be reached")
        expect(rows).to_have_count(0)
        page.unroute_all()

    admin.visit("audit?subject=sixten")
    reference = rows.first.get_by_role("link").inner_text()
    admin.visit(f"audit?action=subject.delete&since={now.date()}&subject_ref={reference}")
    admin.sees("None passes these filters")
    service.http.delete("/admin/subjects/six")
    admin.click("Refresh")
    expect(rows).to_contain_text([re.compile(rf"admin\s*Erased a person.*erased\s*{reference}", re.DOTALL)])
    admin.fill("From", (now.date() + timedelta(days=2)).isoformat())
    admin.sees("None passes these filters")


def test_the_shell_survives_a_double_click_an_odd_address_and_a_revoked_key(console, service):
    console.sign_in(new_key(service, "second", "admin"))
    button = console.page.get_by_role("button", name="Pause recognition")
    button.hover()
    for count in (1, 2):  # the service answers between the two halves
        console.page.mouse.down(click_count=count)
        console.page.mouse.up(click_count=count)
        console.sees("Resume recognition")
    console.visit("subjects/100%")
    expect(console.page.get_by_role("heading", level=1)).to_have_text("100%")
    assert service.get("/status")["paused"]
    service.http.delete("/admin/keys/second")
    console.sees("your key has been revoked")
