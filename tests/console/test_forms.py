"""A form loses nothing that was typed or stored, and says what is wrong beside the field."""

import re

import pytest
from playwright.sync_api import expect

from gaitwatch.storage.cameras import CameraStore
from harness import mock_cameras
from harness.answers import assert_problem
from harness.consumers import Receiver
from harness.service import wait_for

pytestmark = pytest.mark.needs("chromium")


def test_editing_a_camera_keeps_its_secrets_and_tests_with_them(admin, service, clip):
    with mock_cameras.MockCamera(mock_cameras.rtsp(clip(1), login=":hidden")) as camera:
        url = f"rtsp://127.0.0.1:{camera.port}/a?pwd="
        service.add_camera("door", f"{url}secret", password="hidden", paused=True)
        admin.open("Cameras")
        admin.click("Edit")
        expect(admin.field("Address")).to_have_value(f"{url}***")
        admin.click("Test connection")
        admin.sees("It works")
    admin.fill("Address", f"{url}***&channel=2")
    admin.lacks("It works")
    service.http.patch("/admin/cameras/door", json={"far": 0.03})  # by another admin, meanwhile
    admin.click("Save camera")
    admin.sees("channel=2")
    with service.database() as database:
        stored = CameraStore(database).plan().configs["door"]
    assert (stored.url, stored.password, stored.far) == (f"{url}secret&channel=2", "hidden", 0.03)

    admin.click("Edit")
    admin.field("Remove the stored password").check()
    admin.click("Save camera")
    wait_for(lambda: service.camera("door")["has_password"] is False)


def test_choosing_another_kind_starts_another_zone(admin, service):
    def draw(*corners):
        for x, y in corners:
            admin.field("Zone drawing").click(position={"x": x, "y": y})

    service.add_camera("door", "door.mp4", paused=True)
    admin.open("Cameras")
    admin.click("Draw zones")
    draw((50, 50), (150, 50), (100, 150))
    admin.field("Ignore").check()
    draw((250, 50), (350, 50))
    admin.click("Save zones")
    admin.sees("needs three corners")
    asked = admin.answer_next_question(yes=False)
    admin.page.keyboard.press("Escape")
    assert "without saving" in admin.until(lambda: asked)[0]
    draw((300, 150))
    admin.click("Save zones")
    admin.sees("2 zones")
    camera = service.camera("door")
    assert [len(zone) for kind in ("watch", "ignore") for zone in camera[kind]] == [3, 3]


def test_mistakes_are_named_beside_their_fields(admin, service):
    service.add_camera("door", "door.mp4", paused=True)
    admin.open("Cameras")
    admin.click("Add camera")
    for name, address, label, words in (
        ("gate", "127.0.0.1:554/stream", "Address", "must start with rtsp://"),
        ("door", "door.mp4", "Name", "Choose another name"),
        ("..", "door.mp4", "Name", "Dots alone"),
    ):
        admin.fill("Name", name)
        admin.fill("Address", address)
        admin.click("Save camera")
        admin.refuses(label, words)
    admin.answer_next_question(yes=True)
    admin.click("Close")

    admin.open("Subjects")
    admin.fill("New subject's id", " one ")
    admin.click("Enrol")
    admin.refuses("New subject's id", "This id is taken")

    admin.open("Keys")
    admin.fill("Name", " ")
    admin.click("Make key")
    admin.refuses("Name", "Spaces alone")
    admin.fill("Name", "desk")
    admin.click("Make key")
    admin.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    admin.click("Copy")
    admin.sees("Copied.")
    copied = admin.page.evaluate("navigator.clipboard.readText()")
    assert service.http.get("/me", headers={"X-API-Key": copied}).json()["name"] == "desk"


def test_a_webhook_is_named_picked_and_tested(admin, service):
    service.add_camera("door", "door.mp4", paused=True)
    with Receiver(status=lambda post: 204) as receiver:
        mistyped = {"url": receiver.url("/"), "cameras": ["dor"]}
        assert_problem(service.http.post("/admin/webhooks", json=mistyped), 404, "camera_not_found")
        admin.open("Webhooks")
        admin.fill("Name", "Porch light")
        admin.fill("URL", "127.0.0.1/hook")
        admin.field("Only this camera").select_option("door")
        admin.fill("Only this subject", "ONE")
        admin.field("URL").press("Enter")
        admin.refuses("URL", "Write it as http://")
        admin.fill("URL", receiver.url("/"))
        admin.click("Add webhook")
        admin.click("Done")
        row = admin.page.get_by_role("row").filter(has_text="Porch light")
        expect(row).to_contain_text(re.compile("Walks of one on door.*0 delivered.*never", re.DOTALL))
        admin.click("Send a test")
        admin.sees("It works: the receiver answered 204.")
    admin.click("Send a test")
    admin.sees("Nothing listens on that port.")
    service.http.delete("/admin/cameras/door")
    admin.sees("There is no camera door any more.")
