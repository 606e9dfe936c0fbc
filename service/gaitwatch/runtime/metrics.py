"""Counters that run for the life of the process. No label ever names a subject."""

from prometheus_client import Counter, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

REQUESTS = Counter("gaitwatch_http_requests", "Requests answered.", ["method", "route", "status"])
REQUEST_SECONDS = Histogram(
    "gaitwatch_http_request_seconds",
    "Time until the answer began.",
    ["method", "route"],
    buckets=(0.01, 0.05, 0.25, 1, 5, 30, 300),
)
DECISIONS = Counter("gaitwatch_decisions", "Final decisions on walks.", ["source", "decision"])
DELIVERIES = Counter("gaitwatch_deliveries", "Tries to deliver an event.", ["destination", "outcome"])
