"""The FastAPI application for one site."""

from typing import Any

from fastapi import FastAPI, Security
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from fastapi.security import APIKeyHeader, HTTPBearer
from fastapi_offline import FastAPIOffline

from gaitwatch.api.authentication import Authentication
from gaitwatch.api.health import HealthProbe
from gaitwatch.api.in_flight import InFlight
from gaitwatch.api.limits import Limits
from gaitwatch.api.paths import KeepSlashesEscaped
from gaitwatch.api.policy import Policies
from gaitwatch.api.problems import MEDIA_TYPE, answer_with_problems
from gaitwatch.api.request_log import RequestLog
from gaitwatch.api.routes import (
    access,
    cameras,
    captures,
    events,
    monitoring,
    recognition,
    status,
    subjects,
    teaching,
    webhooks,
)
from gaitwatch.console import add_console
from gaitwatch.schema.fields import Problem
from gaitwatch.site.site import Site

# (prefix, router, tag). Authentication lets a request through only to a route that is listed here.
ROUTERS = [
    ("/api/v1", recognition.router, "recognition"),
    ("/api/v1/admin/subjects", subjects.people_router(calibration_only=False), "subjects"),
    ("/api/v1/admin", teaching.router, "teaching"),
    ("/api/v1", cameras.router, "cameras"),
    ("/api/v1/admin/captures", captures.router, "captures"),
    ("/api/v1/events", events.router, "events"),
    ("/api/v1/admin/webhooks", webhooks.router, "webhooks"),
    ("/api/v1", access.router, "access"),
    ("/api/v1", status.router, "site"),
    ("/api/v1/admin/calibration/people", subjects.people_router(calibration_only=True), "site"),
    ("", monitoring.router, "monitoring"),
]


def create_app(site: Site) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="gaitwatch",
        summary="Tells who walks past a fixed camera, and says unknown at the false-accept rate that you choose.",
        version=site.version,
        static_url="/docs-files",
        docs_url=None,
        redoc_url=None,
        servers=[{"url": "."}],
        redirect_slashes=False,
    )
    app.state.site = site
    app.state.health = HealthProbe(site)
    # A request meets these from the last to the first.
    app.add_middleware(InFlight, site=site)
    app.add_middleware(Limits, settings=site.settings)
    app.add_middleware(
        Authentication, keys=site.keys, policies=Policies((prefix, router) for prefix, router, _ in ROUTERS)
    )
    app.add_middleware(KeepSlashesEscaped)
    app.add_middleware(RequestLog)
    answer_with_problems(app)

    # Authentication enforces the key. These only describe it in the OpenAPI document.
    schemes = [Security(APIKeyHeader(name="X-API-Key", auto_error=False)), Security(HTTPBearer(auto_error=False))]
    problem = {"description": "A problem", "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    described: dict[str, Any] = {"dependencies": schemes, "responses": {"4XX": problem, "5XX": problem}}
    for prefix, router, tag in ROUTERS:
        app.include_router(router, prefix=prefix, tags=[tag], **(described if prefix else {}))
    app.add_api_route("/docs", _docs_page, include_in_schema=False)
    add_console(app)
    return app


async def _docs_page() -> HTMLResponse:
    """Its links are relative, like `servers`, so that it works below whatever path a proxy chooses."""
    return get_swagger_ui_html(
        title="gaitwatch API",
        openapi_url="openapi.json",
        swagger_js_url="docs-files/swagger-ui-bundle.js",
        swagger_css_url="docs-files/swagger-ui.css",
        swagger_favicon_url="docs-files/favicon.png",
        swagger_ui_parameters={"validatorUrl": None},
    )
