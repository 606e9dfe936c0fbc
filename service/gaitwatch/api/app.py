"""The FastAPI application for one site."""

from importlib.metadata import version

from fastapi import APIRouter, FastAPI, Security
from fastapi.security import APIKeyHeader, HTTPBearer
from fastapi_offline import FastAPIOffline

from gaitwatch.api.guard import DOCS_FILES, Guard
from gaitwatch.api.problems import Problem, answer_with_problems
from gaitwatch.api.routes import calibration, cameras, captures, events, monitoring, recognition
from gaitwatch.api.routes.subjects import people_router
from gaitwatch.site.site import Site


def create_app(site: Site) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="gaitwatch",
        summary="Tells who walks past a fixed camera, and says unknown at the false-accept rate that you choose.",
        version=version("gaitwatch"),
        static_url=DOCS_FILES,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.site = site
    app.add_middleware(Guard, access=site.access, max_upload_mb=site.settings.max_upload_mb)
    answer_with_problems(app)

    # Guard enforces the key. These only describe it in the OpenAPI document.
    schemes = [Security(APIKeyHeader(name="X-API-Key", auto_error=False)), Security(HTTPBearer(auto_error=False))]
    api = APIRouter(prefix="/api/v1", dependencies=schemes, responses={"4XX": {"model": Problem}})
    api.include_router(recognition.router, tags=["recognition"])
    api.include_router(people_router(calibration_only=False), prefix="/admin/subjects", tags=["subjects"])
    api.include_router(cameras.router, tags=["cameras"])
    api.include_router(captures.router, prefix="/admin/captures", tags=["captures"])
    api.include_router(events.router, prefix="/events", tags=["events"])
    api.include_router(calibration.router, prefix="/admin/calibration", tags=["calibration"])
    api.include_router(people_router(calibration_only=True), prefix="/admin/calibration/people", tags=["calibration"])
    app.include_router(api)
    app.include_router(monitoring.router, tags=["monitoring"])
    return app
