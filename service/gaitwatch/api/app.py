"""The FastAPI application for one site."""

from fastapi import APIRouter, FastAPI, Security
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from fastapi.security import APIKeyHeader, HTTPBearer
from fastapi_offline import FastAPIOffline

from gaitwatch.api.guard import Guard
from gaitwatch.api.health import HealthProbe
from gaitwatch.api.limits import Limits
from gaitwatch.api.observer import Observer
from gaitwatch.api.paths import KeepSlashesEscaped
from gaitwatch.api.problems import MEDIA_TYPE, answer_with_problems
from gaitwatch.api.routes import access, cameras, captures, events, monitoring, recognition, status, subjects, webhooks
from gaitwatch.console import add_console
from gaitwatch.schema.fields import Problem
from gaitwatch.site.site import Site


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
    app.add_middleware(Limits, settings=site.settings)
    app.add_middleware(Guard, keys=site.keys)
    app.add_middleware(KeepSlashesEscaped)
    app.add_middleware(Observer)
    answer_with_problems(app)

    # Guard enforces the key. These only describe it in the OpenAPI document.
    schemes = [Security(APIKeyHeader(name="X-API-Key", auto_error=False)), Security(HTTPBearer(auto_error=False))]
    problem = {"description": "A problem", "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    api = APIRouter(prefix="/api/v1", dependencies=schemes, responses={"4XX": problem, "5XX": problem})
    api.include_router(recognition.router, tags=["recognition"])
    api.include_router(subjects.people_router(calibration_only=False), prefix="/admin/subjects", tags=["subjects"])
    api.include_router(cameras.router, tags=["cameras"])
    api.include_router(captures.router, prefix="/admin/captures", tags=["captures"])
    api.include_router(events.router, prefix="/events", tags=["events"])
    api.include_router(webhooks.router, prefix="/admin/webhooks", tags=["webhooks"])
    api.include_router(access.router, tags=["access"])
    api.include_router(status.router, tags=["site"])
    api.include_router(subjects.people_router(calibration_only=True), prefix="/admin/calibration/people", tags=["site"])
    app.include_router(api)
    app.include_router(monitoring.router, tags=["monitoring"])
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
