"""Publishes events, cameras' status and the site's availability to an MQTT broker."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import MQTTMessage

from gaitwatch.events.delivery_worker import RefusedError, UndeliveredError
from gaitwatch.events.home_assistant import Topics
from gaitwatch.events.mqtt_connection import MqttConnection, connect
from gaitwatch.schema.cameras import CameraStatus
from gaitwatch.schema.events import Event

STATUS_EVERY_S = 10.0  # and whenever a camera's state changes
STATUS_FIELDS = {"id", "state", "error", "people", "walks", "last_walk_at", "warnings"}


class MqttPublisher:
    """The `Consumer` for MQTT."""

    def __init__(self, url: str, topics: Topics, statuses: Callable[[], list[CameraStatus]]) -> None:
        self.status_due_s = 0.0
        self._url = urlsplit(url)
        self._topics = topics
        self._statuses = statuses
        self._connection: MqttConnection | None = None
        self._retained: dict[str, str] = {}  # as sent on this connection
        self._on_broker: set[str] = set()  # cameras with a retained status, also from earlier runs
        self._error: str | None = None  # of the connection, or of the last event
        self._status_refusal: str | None = None

    @property
    def error(self) -> str | None:
        return self._error or self._status_refusal

    def maintain(self) -> None:
        if not (self._connection and self._connection.is_open):
            self._connect()
        if time.monotonic() >= self.status_due_s:
            self.status_due_s = time.monotonic() + STATUS_EVERY_S
            self._publish_status()

    def send(self, event: Event) -> None:
        """Never retained, so that the broker keeps no name."""
        self._publish(self._topics.of_camera(event.camera, "event"), event.model_dump_json(), retain=False)

    def note_error(self, error: str | None) -> None:
        self._error = error

    def close(self) -> None:
        if self._connection:
            with suppress(UndeliveredError):
                self._publish(self._topics.availability, "offline", retain=True)
            self._drop()

    def _connect(self) -> None:
        self._drop()
        try:
            self._connection = connect(self._url, self._topics)
        except UndeliveredError as error:
            self._error = str(error)
            raise
        self._error = None
        self._retained = {}
        self.status_due_s = 0.0
        self._connection.subscribe(f"{self._topics.prefix}/cameras/+/status", self._note_retained_status)

    def _note_retained_status(self, message: MQTTMessage) -> None:
        if message.retain:
            self._on_broker.add(unquote(message.topic.split("/")[-2]))
            self.status_due_s = 0.0

    def _publish_status(self) -> None:
        """A refused topic is tried again next time, and holds up no event: many sites deny discovery."""
        statuses = {status.id: status for status in self._statuses()}
        removed = self._on_broker.copy() - statuses.keys()
        self._on_broker.update(statuses)
        refusal = None
        for topic, payload in self._status_messages(statuses, removed).items():
            try:
                self._retain(topic, payload)
            except RefusedError as error:
                refusal = refusal or str(error)
        self._status_refusal = refusal
        self._on_broker -= removed

    def _status_messages(self, statuses: dict[str, CameraStatus], removed: set[str]) -> dict[str, str]:
        """Payloads by topic. An empty one clears what the broker has retained."""
        messages = {self._topics.availability: "online"}
        for camera in removed:
            messages |= dict.fromkeys([*self._topics.discovery(camera), self._topics.of_camera(camera, "status")], "")
        for camera, status in statuses.items():
            messages[self._topics.of_camera(camera, "status")] = status.model_dump_json(include=STATUS_FIELDS)
            messages |= {topic: json.dumps(entity) for topic, entity in self._topics.discovery(camera).items()}
        return messages

    def _retain(self, topic: str, payload: str) -> None:
        if self._retained.get(topic) != payload:
            self._publish(topic, payload, retain=True)
            self._retained[topic] = payload

    def _publish(self, topic: str, payload: str, retain: bool) -> None:
        assert self._connection
        self._connection.publish(topic, payload, retain)

    def _drop(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
