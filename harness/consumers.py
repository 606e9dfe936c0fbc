"""A real HTTP receiver and a real MQTT subscriber, which note what they are sent."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from harness.rtsp import free_port


class Post(NamedTuple):
    """One request that a webhook receiver got."""

    path: str
    headers: dict
    body: bytes
    at_s: float  # monotonic

    @property
    def event(self):
        return json.loads(self.body)["data"]


class Receiver:
    """`status` gives each post's answer, and `headers` are added to it. `tls` is a server's context."""

    def __init__(self, status=lambda post: 204, headers=lambda: {}, tls=None):
        self.tls = tls
        self.port = free_port()
        self.posts = []
        self.status = status
        self.headers = headers

    def __enter__(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                post = Post(self.path, dict(self.headers), body, time.monotonic())
                receiver.posts.append(post)
                self.send_response(receiver.status(post))
                self.send_header("Location", receiver.url("/redirected"))
                for name, value in receiver.headers().items():
                    self.send_header(name, value)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = HTTPServer(("127.0.0.1", self.port), Handler)
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path):
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}{path}"

    def ids(self, path):
        return [post.event["id"] for post in self.posts if post.path == path]


class Subscriber:
    """Its session lasts, as Home Assistant's does, so the broker keeps what it misses."""

    def __init__(self, port):
        self.messages = []
        subscribed = threading.Event()
        self._client = client = Client(CallbackAPIVersion.VERSION2, "subscriber", clean_session=False)
        client.on_message = lambda _client, _data, message: self.messages.append((message.topic, message.payload))
        client.on_subscribe = lambda *_: subscribed.set()
        client.reconnect_delay_set(1, 1)
        client.connect("127.0.0.1", port)
        client.subscribe("#", qos=1)
        client.loop_start()
        assert subscribed.wait(10)

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()

    def latest(self):
        return {topic: payload.decode() for topic, payload in dict(self.messages).items() if payload}

    def event_ids(self):
        return [json.loads(payload)["id"] for topic, payload in self.messages if topic.endswith("/event")]
