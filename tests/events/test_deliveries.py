import json
import socket
from contextlib import closing

import jinja2
import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from harness.consumers import Receiver, Subscriber
from harness.servers import Mosquitto
from harness.service import Service, wait_for

CAMERA, TOPIC = "door/+ #é", "gaitwatch/cameras/door%2F%2B%20%23%C3%A9"


def add_webhook(service, url, **filters):
    return service.http.post("/admin/webhooks", json={"url": url, **filters}).raise_for_status().json()


def more_events(service):
    seen = len(service.events())
    wait_for(lambda: len(service.events()) > seen)
    return [event["id"] for event in service.events()]


@pytest.mark.needs("mosquitto")
def test_every_event_arrives_across_restarts_of_consumers_and_service(tmp_path, clip):
    receiver = Receiver()
    with Mosquitto() as broker, closing(Subscriber(broker.port)) as subscriber:
        with Service(tmp_path, mqtt_url=broker.url) as service:
            service.enrol("one", clip(1))
            secret = add_webhook(service, receiver.url("/all"))["secret"]
            service.replay(CAMERA, clip(1, 2), loop=True, far=0.1)
            service.replay("gate", clip(4), loop=True)
            with receiver:
                wait_for(lambda: len(receiver.posts) == 2 == len(subscriber.event_ids()))
                wait_for(lambda: service.get("/admin/webhooks")["items"][0]["pending"] == 0)
            broker.kill()
            more_events(service)
            assert "cannot be reached" in wait_for(lambda: service.get("/admin/webhooks")["items"][0]["error"])
            assert "cannot be reached" in wait_for(lambda: service.get("/status")["mqtt_error"])
            broker.start()
            wait_for(lambda: len(subscriber.event_ids()) > 2)
            service.http.delete("/admin/cameras/gate")
            service.process.kill()
            wait_for(lambda: subscriber.latest()["gaitwatch/status"] == "offline")

        with Service(tmp_path, mqtt_url=broker.url) as service, receiver:
            ids = more_events(service)
            wait_for(lambda: receiver.ids("/all")[: len(ids)] == ids and set(subscriber.event_ids()) >= set(ids))
            assert service.get("/admin/webhooks")["items"][0]["error"] is None
            wait_for(lambda: "gaitwatch/cameras/gate/status" not in subscriber.latest())
            latest = subscriber.latest()
        wait_for(lambda: subscriber.latest()["gaitwatch/status"] == "offline")

    for post in receiver.posts:
        assert Webhook(secret).verify(post.body, post.headers)["type"] == f"walk.{post.event['decision']}"
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(receiver.posts[0].body, receiver.posts[1].headers)

    def shown(entity, field="value_template"):
        template = jinja2.Template(entity[field])
        return template.render(value_json=json.loads(latest[entity["state_topic"]]))

    entities = {topic.split("/")[1]: json.loads(text) for topic, text in latest.items() if topic.endswith("/config")}
    assert sum(topic.endswith("/config") for topic in latest) == 3
    assert {latest[entity["availability_topic"]] for entity in entities.values()} == {"online"}
    assert (entities["sensor"]["state_topic"], entities["sensor"]["device"]["name"]) == (f"{TOPIC}/event", CAMERA)
    assert (shown(entities["binary_sensor"]), shown(entities["sensor"])) == ("ON", "one")
    walk, walked_at = json.loads(shown(entities["event"])), json.loads(latest[f"{TOPIC}/event"])["time"]
    assert (walk["event_type"], walk["time"]) == ("match", walked_at)
    assert json.loads(shown(entities["sensor"], "json_attributes_template")) == {"time": walked_at}


@pytest.mark.both_databases
def test_webhooks_filter_retry_and_delay_nobody(service, clip):
    def status(post):
        is_first = post.event["id"] == next(each for each in receiver.posts if each.path == post.path).event["id"]
        return 307 if post.path == "/moved" else 400 if post.path == "/picky" and is_first else 204

    with Receiver(status) as receiver, socket.create_server(("127.0.0.1", 0)) as silent:
        add_webhook(service, f"http://127.0.0.1:{silent.getsockname()[1]}/")
        filters = {"/two": {"subjects": ["two"]}, "/strangers": {"decisions": ["unknown"]}, "/a": {"cameras": ["a"]}}
        for camera, walker in (("a", 1), ("b", 2), ("c", 4)):
            service.replay(camera, clip(walker, 2), paused=True)
        for path in ("/moved", "/picky", *filters):
            add_webhook(service, receiver.url(path), **filters.get(path, {}))
        after = service.get("/events", order="newest", limit=1)["items"]
        for camera in "abc":
            service.http.patch(f"/admin/cameras/{camera}", json={"paused": False})
        start = after[0]["id"] if after else 0
        events = wait_for(lambda: len(found := service.events(after=start)) == 3 and found)
        ids = {event["camera"]: event["id"] for event in events}
        wait_for(lambda: [receiver.ids(path) for path in filters] == [[ids["b"]], [ids["c"]], [ids["a"]]], 4)
        wait_for(lambda: receiver.ids("/picky").count(events[0]["id"]) > 1 and len(set(receiver.ids("/picky"))) == 3)
        listed = service.get("/admin/webhooks")["items"]
        assert [webhook["pending"] for webhook in listed] == [3, 3, 1, 0, 0, 0]
        assert [webhook["delivered"] for webhook in listed] == [0, 0, 2, 1, 1, 1]
        assert [bool(webhook["failed"]) for webhook in listed[1:]] == [True, True, False, False, False]
        assert [bool(webhook["last_delivery_at"]) for webhook in listed] == [False, False, True, True, True, True]
        assert "Redirects are not followed" in listed[1]["error"] and receiver.ids("/redirected") == []
        assert len({post.headers["webhook-id"] for post in receiver.posts if post.path == "/picky"}) == 3
        assert "/moved" not in json.dumps(listed) + service.log
