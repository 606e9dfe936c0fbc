"""Runs one delivery worker for MQTT and for each webhook."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from gaitwatch.events.delivery_worker import Consumer, DeliveryWorker
from gaitwatch.events.feed import Feed
from gaitwatch.events.home_assistant import Topics
from gaitwatch.events.webhooks import WebhookSender
from gaitwatch.schema.cameras import CameraStatus
from gaitwatch.schema.events import Message, StateChange
from gaitwatch.settings import Settings
from gaitwatch.storage.database import Database
from gaitwatch.storage.outbox import Outbox
from gaitwatch.storage.webhooks import WebhookStore

if TYPE_CHECKING:
    from gaitwatch.events.mqtt import MqttPublisher

MQTT = "mqtt"  # its name in the outbox; webhooks go by their ids
LAST_DELIVERY_S = 2.0


class Deliveries:
    """Starts, wakes and stops the delivery workers."""

    def __init__(self, database: Database, feed: Feed, settings: Settings) -> None:
        self.webhooks = WebhookStore(database)
        self.outbox = Outbox(database)
        self.mqtt: MqttPublisher | None = None
        self._feed = feed
        self._settings = settings
        self._workers: dict[str, DeliveryWorker] = {}
        self._changing = threading.Lock()

    def start(self, is_leader: Callable[[], bool], statuses: Callable[[], list[CameraStatus]]) -> None:
        settings = self._settings
        self._is_leader = is_leader
        if settings.mqtt_url:
            from gaitwatch.events import mqtt

            topics = Topics(settings.mqtt_prefix, settings.mqtt_discovery_prefix)
            self.mqtt = mqtt.MqttPublisher(settings.mqtt_url.get_secret_value(), topics, statuses)
            self._start_worker(MQTT, self.mqtt)

    def reconcile(self) -> None:
        with self._changing:
            webhooks = {webhook.id: webhook for webhook in self.webhooks.all() if not webhook.is_disabled}
            for gone in self._workers.keys() - webhooks.keys() - {MQTT}:
                self._workers.pop(gone).stop()
            for new in webhooks.keys() - self._workers.keys():
                self._start_worker(new, WebhookSender(webhooks[new], self.webhooks))

    def wake(self, message: Message) -> None:
        if isinstance(message, StateChange) and self.mqtt:
            self.mqtt.status_due_s = 0.0
        if isinstance(message, StateChange) or message.final:
            for worker in self._workers.copy().values():
                worker.wake_up.set()

    def pending(self) -> dict[str, int]:
        """How many events wait, by destination."""
        return self.outbox.pending()

    def close(self) -> None:
        for worker in self._workers.values():
            worker.stop()
        for worker in self._workers.values():
            worker.join(LAST_DELIVERY_S)

    def _start_worker(self, destination: str, consumer: Consumer) -> None:
        self._workers[destination] = DeliveryWorker(destination, consumer, self.outbox, self._feed, self._is_leader)
        self._workers[destination].start()
