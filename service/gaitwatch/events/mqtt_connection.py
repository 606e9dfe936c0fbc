"""One connection to an MQTT broker. It never reconnects: the outbox retries, and paho's queue would send twice."""

import threading
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import SplitResult, unquote

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from gaitwatch.events.delivery_worker import RefusedError, UndeliveredError
from gaitwatch.events.home_assistant import Topics
from gaitwatch.events.network_faults import cause_of

TIMEOUT_S = 5.0
KEEP_ALIVE_S = 20


class WrongVersionError(UndeliveredError):
    """The broker may take another version of the protocol."""


def connect(url: SplitResult, topics: Topics) -> "MqttConnection":
    """By MQTT 5 where the broker has it, since 3.1.1 acknowledges a message that it has denied."""
    try:
        return MqttConnection(url, topics, MQTTProtocolVersion.MQTTv5)
    except WrongVersionError:
        return MqttConnection(url, topics, MQTTProtocolVersion.MQTTv311)


class MqttConnection:
    """A paho client that waits for each acknowledgement."""

    def __init__(self, url: SplitResult, topics: Topics, version: MQTTProtocolVersion) -> None:
        self._answered = threading.Event()
        self._connack: ReasonCode | None = None
        self._puback: ReasonCode | None = None  # one message is in flight at a time
        name = f"gaitwatch {topics.prefix}"
        client = Client(CallbackAPIVersion.VERSION2, name, protocol=version, reconnect_on_failure=False)
        self._client = client
        client.on_connect = self._note_connack
        client.on_disconnect = lambda *_: self._answered.set()
        client.on_publish = self._note_puback
        client.will_set(topics.availability, "offline", qos=1, retain=True)
        if url.username:
            client.username_pw_set(unquote(url.username), unquote(url.password or ""))
        if url.scheme == "mqtts":
            client.tls_set()
        try:
            client.connect(url.hostname or "", url.port or (8883 if url.scheme == "mqtts" else 1883), KEEP_ALIVE_S)
        except OSError as error:
            raise UndeliveredError(f"The broker cannot be reached. {cause_of(error)}") from None
        client.loop_start()
        if refusal := self._await_connack():
            self.close()
            raise refusal

    @property
    def is_open(self) -> bool:
        return self._client.is_connected()

    def subscribe(self, pattern: str, on_message: Callable[[MQTTMessage], None]) -> None:
        self._client.on_message = lambda _client, _data, message: on_message(message)
        self._client.subscribe(pattern)

    def publish(self, topic: str, payload: str, retain: bool) -> None:
        """Returns once the broker has accepted the message."""
        self._puback = None
        with suppress(RuntimeError):  # not connected
            self._client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(TIMEOUT_S)
        self._check_puback(topic)

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _await_connack(self) -> UndeliveredError | None:
        if not self._answered.wait(TIMEOUT_S):
            return UndeliveredError("The broker does not answer.")
        if self._connack is None:  # as some brokers do on a version that they cannot parse
            return WrongVersionError("The broker closed the connection.")
        if self._connack == "Unsupported protocol version":
            return WrongVersionError("The broker speaks neither MQTT 5 nor 3.1.1.")
        if self._connack.is_failure:
            return UndeliveredError(f"The broker refused the connection: {self._connack}.")
        return None

    def _check_puback(self, topic: str) -> None:
        if self._puback is None:
            self.close()
            raise UndeliveredError("The broker did not acknowledge a message.")
        if self._puback.is_failure:
            raise RefusedError(f"The broker refused a message to {topic}: {self._puback}. Check its access rules.")

    def _note_connack(self, _client: Client, _data: object, _flags: object, reason: ReasonCode, _more: object) -> None:
        self._connack = reason
        self._answered.set()

    def _note_puback(self, _client: Client, _data: object, _id: int, reason: ReasonCode, _more: object) -> None:
        self._puback = reason
