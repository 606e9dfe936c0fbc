"""Health and metrics."""

from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from gaitwatch.api.health import HealthProbe
from gaitwatch.api.parameters import ThisSite
from gaitwatch.api.policy import Policy
from gaitwatch.api.problems import outage
from gaitwatch.roles import Role
from gaitwatch.site.site import Site

router = APIRouter()

# (metric name, status field, kind, help)
CAMERA_METRICS = (
    ("frames_per_second", "fps", GaugeMetricFamily, "Frames decoded per second."),
    ("lag_seconds", "lag_s", GaugeMetricFamily, "How far analysis is behind the stream."),
    ("dropped_frames", "dropped_frames", CounterMetricFamily, "Frames damaged, or skipped with someone in view."),
    ("idle_frames_shed", "idle_frames_shed", CounterMetricFamily, "Frames skipped with nobody in view."),
    ("reconnects", "reconnects", CounterMetricFamily, "Connections and workers replaced."),
    ("people", "people", CounterMetricFamily, "People seen."),
    ("walks", "walks", CounterMetricFamily, "Walks decided on."),
)


class SiteCollector(Collector):
    """The site's gauges and its cameras' counters, read at each scrape."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def collect(self) -> Iterator[Metric]:
        status = self._site.status()
        for name, value, text in (
            ("subjects", status.subjects, "Enrolled subjects."),
            ("paused", status.paused, "1 while all recognition is paused."),
            ("erasure_pending", status.erasure == "pending", "1 while the model or the files are being cleared."),
        ):
            yield GaugeMetricFamily(f"gaitwatch_{name}", text, value)
        waiting = GaugeMetricFamily("gaitwatch_deliveries_pending", "Events in the outbox.", labels=["destination"])
        for destination, count in self._site.deliveries.pending().items():
            waiting.add_metric([destination], count)
        yield waiting
        cameras = self._site.cameras.statuses()
        online = GaugeMetricFamily("gaitwatch_camera_online", "1 while frames arrive.", labels=["camera"])
        for camera in cameras:
            online.add_metric([camera.id], camera.state == "online")
        yield online
        for name, field, kind, text in CAMERA_METRICS:
            metric = kind(f"gaitwatch_camera_{name}", text, labels=["camera"])
            for camera in cameras:
                metric.add_metric([camera.id], getattr(camera, field))
            yield metric


@router.get("/health", response_model=dict[str, str], responses={503: {"description": "A problem"}})
@Policy(role=None)
async def health(request: Request) -> Response:
    """Needs no key. 503, with the cause as its `code`, while identify or enrolment cannot work."""
    probe: HealthProbe = request.app.state.health
    if fault := await probe.fault():
        return outage(fault.code, fault.detail)
    return JSONResponse({"status": "ok"})


@router.get("/metrics", response_class=PlainTextResponse)
@Policy(Role.VIEWER)
def metrics(site: ThisSite) -> Response:
    return Response(generate_latest(SiteCollector(site)) + generate_latest(REGISTRY), media_type=CONTENT_TYPE_LATEST)
