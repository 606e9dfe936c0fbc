"""The operator's console: static files that call the API like any other client."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

FILES = Path(__file__).with_name("static")
# No inline script runs, and nothing loads from elsewhere, whatever a name may hold.
POLICY = "default-src 'self'; img-src 'self' data: blob:; media-src blob:; base-uri 'none'; form-action 'none'"


def add_console(app: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules are strict

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(FILES / "index.html", headers={"Content-Security-Policy": POLICY})

    app.mount("/console", StaticFiles(directory=FILES))
