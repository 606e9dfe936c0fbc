"""Publishes events, cameras' status and the site's availability to an MQTT broker."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from gaitwatch.events.courier import UndeliveredError
from gaitwatch.events.home_assistant import Topics
from gaitwatch.schema.cameras import CameraStatus
from gaitwatch.schema.events import Event

TIMEOUT_S = 5.0
KEEP_ALIVE_S = 20
STATUS_EVERY_S = 10.0  # and whenever a camera's state changes
STATUS_FIELDS = {"id", "state", "error", "people", "walks", "last_walk_at", "warnings"}


class MqttPublisher:
    def __init__(self, url: str, topics: Topics, statuses: Callable[[], list[CameraStatus]]) -> None:
        self.error: str | None = None
        self.status_due_s = 0.0
        self._url, self._topics, self._statuses = urlsplit(url), topics, statuses
        self._client: Client | None = None
        self._retained: dict[str, str] = {}  # as sent on this connection
        self._on_broker: set[str] = set()  # cameras with a retained status, also from earlier runs

    def tend(self) -> None:
        if not (self._client and self._client.is_connected()):
            self._connect()
        if time.monotonic() >= self.status_due_s:
            self.status_due_s = time.monotonic() + STATUS_EVERY_S
            self._publish_cameras()

    def send(self, event: Event) -> None:
        """Never retained, so that the broker keeps no name."""
        self._publish(self._topics.of_camera(event.camera, "event"), event.model_dump_json(), retain=False)

    def note_error(self, error: str | None) -> None:
        self.error = error

    def close(self) -> None:
        if self._client:
            with suppress(UndeliveredError):
                self._publish(self._topics.availability, "offline", retain=True)
            self._drop()

    def _connect(self) -> None:
        # Each connection gets a new client: the outbox retries, and paho's own queue would send events twice.
        self._drop()
        url, answered = self._url, threading.Event()
        client = Client(CallbackAPIVersion.VERSION2, f"gaitwatch {self._topics.prefix}", reconnect_on_failure=False)
        self.error = "The broker does not answer."

        def on_connect(_client: Client, _data: object, _flags: object, reason: ReasonCode, _more: object) -> None:
            self.error = f"The broker refused the connection: {reason}." if reason.is_failure else None
            answered.set()

        client.on_connect, client.on_message = on_connect, self._note_retained_status
        client.will_set(self._topics.availability, "offline", qos=1, retain=True)
        if url.username:
            client.username_pw_set(unquote(url.username), unquote(url.password or ""))
        if url.scheme == "mqtts":
            client.tls_set()
        try:
            client.connect(url.hostname or "", url.port or (8883 if url.scheme == "mqtts" else 1883), KEEP_ALIVE_S)
        except OSError as error:
            self.error = f"The broker cannot be reached: {error}"
            raise UndeliveredError(self.error) from None
        self._client, self._retained, self.status_due_s = client, {}, 0.0
        client.loop_start()
        if not answered.wait(TIMEOUT_S) or self.error:
            self._drop()
            raise UndeliveredError(self.error)
        client.subscribe(f"{self._topics.prefix}/cameras/+/status")
        self._publish(self._topics.availability, "online", retain=True)

    def _note_retained_status(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        if message.retain:
            self._on_broker.add(unquote(message.topic.split("/")[-2]))
            self.status_due_s = 0.0

    def _publish_cameras(self) -> None:
        statuses = {status.id: status for status in self._statuses()}
        for camera in self._on_broker.copy() - statuses.keys():
            for topic in (*self._topics.discovery(camera), self._topics.of_camera(camera, "status")):
                self._retain(topic, "")
            self._on_broker.discard(camera)
        for camera, status in statuses.items():
            self._on_broker.add(camera)
            self._retain(self._topics.of_camera(camera, "status"), status.model_dump_json(include=STATUS_FIELDS))
            for topic, entity in self._topics.discovery(camera).items():
                self._retain(topic, json.dumps(entity))

    def _retain(self, topic: str, payload: str) -> None:
        if self._retained.get(topic) != payload:
            self._publish(topic, payload, retain=True)
            self._retained[topic] = payload

    def _publish(self, topic: str, payload: str, retain: bool) -> None:
        with suppress(RuntimeError):  # not connected
            if self._client:
                sent = self._client.publish(topic, payload, qos=1, retain=retain)
                sent.wait_for_publish(TIMEOUT_S)
                if sent.is_published():
                    return
        self._drop()
        raise UndeliveredError("The broker did not acknowledge a message.")

    def _drop(self) -> None:
        if client := self._client:
            self._client = None
            client.disconnect()
            client.loop_stop()
