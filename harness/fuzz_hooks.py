"""Keeps schemathesis on loopback: whatever it makes up, no URL in a body names another host."""

import schemathesis

LOCAL = ("a.mp4", "rtsp://127.0.0.1:9/a", "http://127.0.0.1:9/", "ftp://", "")


@schemathesis.hook
def before_call(_context: object, case: schemathesis.Case, _options: object) -> None:
    if isinstance(case.body, dict) and isinstance(url := case.body.get("url"), str):
        case.body["url"] = LOCAL[len(url) % len(LOCAL)]
