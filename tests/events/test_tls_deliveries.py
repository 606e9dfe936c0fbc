import json
import ssl
from contextlib import closing
from datetime import datetime
from urllib.parse import urlsplit

import pytest
from standardwebhooks import Webhook

from gaitwatch.events.delivery_worker import UndeliveredError
from gaitwatch.events.home_assistant import Topics
from gaitwatch.events.mqtt_connection import connect
from harness.certificates import self_signed
from harness.consumers import Receiver, Subscriber
from harness.servers import TlsMosquitto
from harness.service import Service, wait_for

pytestmark = pytest.mark.needs("mosquitto")

FRIGATE = "https://127.0.0.1:8971/api/{camera}/start/{start}/end/{end}/clip.mp4"


def serving(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate["tls_cert"], certificate["tls_key"])
    return context


def test_events_and_their_links_travel_over_tls_and_only_to_trusted_servers(tmp_path, clip, monkeypatch):
    with (
        TlsMosquitto() as broker,
        closing(Subscriber(broker.port)) as subscriber,
        Receiver(tls=serving(broker.certificate)) as receiver,
        Receiver(tls=serving(self_signed(tmp_path))) as untrusted,
    ):
        with pytest.raises(UndeliveredError, match="certificate is not trusted"):
            connect(urlsplit(broker.url), Topics("gaitwatch", "homeassistant"))
        monkeypatch.setenv("SSL_CERT_FILE", str(broker.certificate["tls_cert"]))
        with Service(tmp_path, mqtt_url=broker.url) as service:
            good, bad = (
                service.http.post("/admin/webhooks", json={"url": each.url("/")}).json()
                for each in (receiver, untrusted)
            )
            answer = service.http.post(f"/admin/webhooks/{good['id']}/test").json()
            assert answer == {"delivered": True, "status": 204, "error": None}
            assert "not trusted" in service.http.post(f"/admin/webhooks/{bad['id']}/test").json()["error"]
            service.replay("side/door é", clip(1), recording_url=FRIGATE)
            wait_for(lambda: len(receiver.posts) == 2 and subscriber.event_ids())
            wait_for(lambda: service.get("/admin/webhooks")["items"][1]["failed"])
            (event,) = service.events()

    test, walk = (Webhook(good["secret"]).verify(post.body, post.headers) for post in receiver.posts)
    (published,) = (json.loads(payload) for topic, payload in subscriber.messages if topic.endswith("/event"))
    assert (test["type"], untrusted.posts) == ("webhook.test", [])
    assert walk["data"]["recording_url"] == published["recording_url"] == event["recording_url"]
    _, _, camera, _, start, _, end, _ = urlsplit(event["recording_url"]).path.split("/")
    began_at = datetime.fromisoformat(event["time"]).timestamp()
    assert camera == "side%2Fdoor%20%C3%A9"
    assert 0 <= began_at - int(start) < 1 and 0 <= int(end) - (began_at + event["end_s"] - event["start_s"]) < 1
