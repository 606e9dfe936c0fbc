"""What several routes take and give."""

import asyncio
import shutil
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query, Request, UploadFile
from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from gaitwatch.errors import InputError
from gaitwatch.gait.observation import Observed, observe_recording
from gaitwatch.inputs import DEFAULT_FPS, Input
from gaitwatch.site.site import Site

ANALYSIS_TIMEOUT_S = 1800.0
MAX_FILES = 100

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | int | None = Field(description="Pass this as `after` for more; null on the last page.")


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def _composed(text: str) -> str:
    """macOS spells accents in file names differently from a keyboard; both must name one subject."""
    return unicodedata.normalize("NFC", text)


ThisSite = Annotated[Site, Depends(_site)]
Limit = Annotated[int, Query(ge=1, le=1000)]
SubjectId = Annotated[
    str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f/]+$"), AfterValidator(_composed)
]


@dataclass
class Uploads:
    site: ThisSite
    file: list[UploadFile]
    input: Annotated[Input, Query(description="`silhouettes` for a mask video or a zip of masks.")] = Input.VIDEO
    fps: Annotated[float, Query(ge=1, le=240, description="The frame rate of a zip.")] = DEFAULT_FPS

    async def observe_all(self) -> list[tuple[str, Observed]]:
        if len(self.file) > MAX_FILES:
            raise InputError("too_many_files", f"Send at most {MAX_FILES} files at a time.")
        jobs = [asyncio.create_task(self._observe(upload)) for upload in self.file]
        try:
            return [await job for job in jobs]
        finally:
            for job in jobs:
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)

    async def observe_one(self) -> Observed:
        if len(self.file) > 1:
            raise InputError("too_many_files", "Send one clip at a time.")
        return (await self._observe(self.file[0], keep_outlines=False))[1]

    async def _observe(self, upload: UploadFile, keep_outlines: bool = True) -> tuple[str, Observed]:
        name = upload.filename or "the clip"
        with TemporaryDirectory(dir=self.site.upload_folder) as folder:
            path = Path(folder) / "clip"
            with path.open("wb") as file:
                await asyncio.to_thread(shutil.copyfileobj, upload.file, file)
            try:
                job = (observe_recording, path, self.input, self.fps, keep_outlines)
                return name, await self.site.analysts.run(*job, timeout_s=ANALYSIS_TIMEOUT_S)
            except InputError as error:
                raise InputError(error.code, f"{name}: {error.message}") from None


Clips = Annotated[Uploads, Depends()]
