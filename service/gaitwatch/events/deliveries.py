"""Keeps a courier at work for MQTT and for each webhook."""

import threading
from collections.abc import Callable

from gaitwatch.events.courier import Consumer, Courier
from gaitwatch.events.feed import Feed
from gaitwatch.events.home_assistant import Topics
from gaitwatch.events.mqtt import MqttPublisher
from gaitwatch.events.webhooks import WebhookSender
from gaitwatch.schema.cameras import CameraStatus
from gaitwatch.schema.events import Message, StateChange
from gaitwatch.settings import Settings
from gaitwatch.storage.database import Database
from gaitwatch.storage.outbox import Outbox
from gaitwatch.storage.webhooks import WebhookStore

MQTT = "mqtt"  # its name in the outbox; webhooks go by their ids
LAST_DELIVERY_S = 2.0


class Deliveries:
    def __init__(self, database: Database, feed: Feed, settings: Settings) -> None:
        self.webhooks, self.outbox = WebhookStore(database), Outbox(database)
        self.mqtt: MqttPublisher | None = None
        self._feed, self._settings = feed, settings
        self._couriers: dict[str, Courier] = {}
        self._changing = threading.Lock()

    def start(self, on_duty: Callable[[], bool], statuses: Callable[[], list[CameraStatus]]) -> None:
        settings, self._on_duty = self._settings, on_duty
        if settings.mqtt_url:
            topics = Topics(settings.mqtt_prefix, settings.mqtt_discovery_prefix)
            self.mqtt = MqttPublisher(settings.mqtt_url.get_secret_value(), topics, statuses)
            self._employ(MQTT, self.mqtt)

    def reconcile(self) -> None:
        with self._changing:
            webhooks = {webhook.id: webhook for webhook in self.webhooks.all() if not webhook.is_disabled}
            for gone in self._couriers.keys() - webhooks.keys() - {MQTT}:
                self._couriers.pop(gone).stop()
            for new in webhooks.keys() - self._couriers.keys():
                self._employ(new, WebhookSender(webhooks[new], self.webhooks))

    def stir(self, message: Message) -> None:
        if isinstance(message, StateChange) and self.mqtt:
            self.mqtt.status_due_s = 0.0
        if isinstance(message, StateChange) or message.final:
            for courier in self._couriers.copy().values():
                courier.stirred.set()

    def close(self) -> None:
        for courier in self._couriers.values():
            courier.stop()
        for courier in self._couriers.values():
            courier.join(LAST_DELIVERY_S)

    def _employ(self, destination: str, consumer: Consumer) -> None:
        self._couriers[destination] = Courier(destination, consumer, self.outbox, self._feed, self._on_duty)
        self._couriers[destination].start()
