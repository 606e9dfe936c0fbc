"""Consumers that are there, and say no. The events are put straight into a real outbox."""

import signal
import time
from contextlib import ExitStack, closing
from email.utils import formatdate

import pytest

from gaitwatch.events.deliveries import MQTT, Deliveries
from gaitwatch.events.feed import Feed
from gaitwatch.schema.cameras import CameraConfig, CameraStatus
from gaitwatch.settings import Settings
from gaitwatch.storage.database import Database
from gaitwatch.storage.events import EventStore
from harness.consumers import Receiver, Subscriber
from harness.rtsp import free_port
from harness.servers import Mosquitto, Nats
from harness.service import wait_for
from harness.site_parts import add_event

NO_FILTERS = dict.fromkeys(("cameras", "subjects", "decisions"))
DOOR = CameraStatus(state="online", **CameraConfig(id="door", url="door.mp4").model_dump())


class Outlet:
    """A site's event log and deliveries, with one camera."""

    def __init__(self, stack, settings, walk):
        database = stack.enter_context(closing(Database(settings)))
        self._events, self._walk = EventStore(database, [MQTT] if settings.mqtt_url else []), walk
        self.deliveries = stack.enter_context(closing(Deliveries(database, Feed(self._events, dict), settings)))
        self.deliveries.start(lambda: True, lambda: [DOOR])

    def add_webhook(self, receiver):
        self.deliveries.webhooks.add(receiver.url("/"), NO_FILTERS, "tester")
        self.deliveries.reconcile()

    def add_event(self, camera="door"):
        event = add_event(self._events, self._walk, camera=camera)
        self.deliveries.wake(event)
        return event.id

    def pending(self):
        return sum(self.deliveries.outbox.pending().values())


@pytest.fixture
def outlet(tmp_path, new_database, observation):
    with ExitStack() as stack:
        yield lambda **more: Outlet(stack, Settings(data_dir=tmp_path, **new_database(), **more), observation(1))


class GuardedMosquitto(Mosquitto):
    def allow(self, *topics):
        (self.folder / "acl").write_text("topic read #\n" + "".join(f"topic write {topic}\n" for topic in topics))

    def command(self):
        command = super().command()
        self.allow("gaitwatch/status", "gaitwatch/cameras/gate/#")
        with (self.folder / "config").open("a") as config:
            config.write("acl_file acl\n")
        return command


class NatsWithMqtt(Nats):
    """It speaks only MQTT 3.1.1."""

    def command(self):
        self.mqtt_port = free_port()
        (self.folder / "config").write_text(f'server_name: one\nmqtt {{ listen: "127.0.0.1:{self.mqtt_port}" }}\n')
        return ["nats-server", "-a", "127.0.0.1", "-p", self.port, "-js", "-sd", self.folder, "-c", "config"]


@pytest.mark.both_databases
@pytest.mark.parametrize("status", [422, 500])
def test_refused_events_hold_up_no_later_one_and_all_get_their_turn(outlet, status):
    site = outlet()
    with Receiver(lambda post: status if post.event["camera"] == "bad" else 204) as receiver:
        site.add_webhook(receiver)
        refused = [site.add_event("bad") for _ in range(8)]
        wait_for(lambda: len(receiver.posts) > len(refused), 10)
        good = site.add_event()
        wait_for(lambda: good in receiver.ids("/"), 5)
        assert len(receiver.posts) < 3 * len(refused)
        receiver.status = lambda post: 204
        wait_for(lambda: site.pending() == 0, 10)


@pytest.mark.both_databases
def test_gone_disables_that_webhook_only(outlet):
    site = outlet()
    with Receiver(lambda post: 410) as gone, Receiver() as staying:
        site.add_webhook(gone)
        site.add_webhook(staying)
        ids = [site.add_event(), site.add_event()]
        wait_for(lambda: site.pending() == 0, 5)
        site.deliveries.reconcile()
        ids.append(site.add_event())
        wait_for(lambda: site.pending() == 0, 5)
    assert (gone.ids("/"), staying.ids("/")) == (ids[:1], ids)
    assert [webhook.is_disabled for webhook in site.deliveries.webhooks.all()] == [True, False]


@pytest.mark.parametrize(
    ("status", "header", "least_s"),
    [(429, lambda: "2", 2), (503, lambda: formatdate(time.time() + 3, usegmt=True), 1.9), (502, lambda: "soon", 0.2)],
    ids=["seconds", "date", "nonsense"],
)
def test_a_busy_receiver_gets_the_pause_that_it_asks_for(outlet, status, header, least_s):
    site = outlet()
    with Receiver(lambda post: status if len(busy.posts) == 1 else 204, lambda: {"Retry-After": header()}) as busy:
        site.add_webhook(busy)
        site.add_event()
        site.add_event()
        wait_for(lambda: site.pending() == 0, 10)
    assert busy.posts[1].at_s - busy.posts[0].at_s >= least_s


@pytest.mark.needs("mosquitto")
def test_what_the_broker_denies_is_reported_and_sent_once_it_is_allowed(outlet):
    with GuardedMosquitto() as broker, closing(Subscriber(broker.port)) as subscriber:
        site = outlet(mqtt_url=broker.url)
        allowed = site.add_event("gate")
        wait_for(lambda: site.pending() == 0, 5)
        status_error = site.deliveries.mqtt.error
        denied, later = site.add_event("door"), site.add_event("gate")
        wait_for(lambda: subscriber.event_ids() == [allowed, later] and site.pending() < 2, 5)
        assert site.pending() == 1 and "cameras/door/status: Not authorized" in status_error
        wait_for(lambda: "cameras/door/event: Not authorized" in site.deliveries.mqtt.error, 5)
        broker.allow("#")
        broker.process.send_signal(signal.SIGHUP)
        wait_for(lambda: subscriber.event_ids() == [allowed, later, denied], 10)
        site.deliveries.mqtt.status_due_s = 0
        wait_for(lambda: site.deliveries.mqtt.error is None and "gaitwatch/cameras/door/status" in subscriber.latest())


@pytest.mark.needs("nats-server")
def test_a_broker_without_mqtt_5_gets_events_too(outlet):
    with NatsWithMqtt() as broker:
        site = outlet(mqtt_url=f"mqtt://127.0.0.1:{broker.mqtt_port}")
        site.add_event()
        wait_for(lambda: site.pending() == 0, 10)
