"""Hands uploaded clips to the worker processes."""

import asyncio
import hashlib
import shutil
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request, UploadFile

from gaitwatch.api.parameters import ThisSite
from gaitwatch.errors import InputError
from gaitwatch.inputs import ASPECT_HELP, ROTATE_HELP, SPEED_HELP, Input
from gaitwatch.pipeline.observation import Observed, observe_recording
from gaitwatch.runtime.files import OPEN_FILES
from gaitwatch.schema.fields import Name
from gaitwatch.site.clips import Clip
from gaitwatch.video.corrections import Corrections

MAX_FILES = 100
SOURCE = "Which camera filmed the clip: any label, or a live camera's id. Without it, no source learns from the clip."

Result = TypeVar("Result")


@dataclass
class Uploads:
    """A request's files and the options for reading them."""

    request: Request
    site: ThisSite
    file: list[UploadFile]
    input: Annotated[Input, Query(description="`silhouettes` for a mask video or a zip of masks.")] = Input.VIDEO
    fps: Annotated[float | None, Query(ge=1, le=240, description="The frame rate of a zip: 25 unless set.")] = None
    source: Annotated[Name | None, Query(description=SOURCE)] = None
    aspect: Annotated[float | None, Query(description=ASPECT_HELP)] = None
    speed: Annotated[float | None, Query(description=SPEED_HELP)] = None
    rotate: Annotated[int | None, Query(description=ROTATE_HELP)] = None

    async def for_enrolment(self) -> list[Clip]:
        self._check_count()
        return await self._while_connected([self._enrolment_clip(upload) for upload in self.file])

    async def for_matching(self, same_person: bool) -> list[Clip]:
        if len(self.file) > 1 and not same_person:
            raise InputError("too_many_files", "Send one clip at a time, or several of one person with `same_person`.")
        self._check_count()
        return await self._while_connected([self._probe_clip(upload) for upload in self.file])

    def _check_count(self) -> None:
        if len(self.file) > MAX_FILES:
            raise InputError("too_many_files", f"Send at most {MAX_FILES} files at a time.")

    async def _while_connected(self, work: list[Coroutine[Any, Any, Result]]) -> list[Result]:
        """A client that has gone, or one bad file, frees the workers of the rest."""
        jobs = [asyncio.create_task(each) for each in work]
        gone = asyncio.ensure_future(self.request.receive())
        try:
            for job in jobs:
                await asyncio.wait([job, gone], return_when=asyncio.FIRST_COMPLETED)
                if not job.done():
                    raise InputError("client_gone", "The client closed the connection.")
                job.result()
            # Matching updates a source, and an enrolment's refusal names someone, before anything is written.
            await asyncio.to_thread(self.site.check_preconditions)
            return [job.result() for job in jobs]
        finally:
            for task in (*jobs, gone):
                task.cancel()
            await asyncio.gather(*jobs, gone, return_exceptions=True)

    async def _probe_clip(self, upload: UploadFile) -> Clip:
        return await self._hashed_clip(upload, keep_outlines=False)

    async def _enrolment_clip(self, upload: UploadFile) -> Clip:
        return await self._hashed_clip(upload, keep_outlines=True)

    async def _hashed_clip(self, upload: UploadFile, keep_outlines: bool) -> Clip:
        observed = await self._observe(upload, keep_outlines)
        await upload.seek(0)
        digest = await asyncio.to_thread(hashlib.file_digest, upload.file, "sha256")  # type: ignore[arg-type]
        return Clip(_name(upload), observed, digest.hexdigest())

    async def _observe(self, upload: UploadFile, keep_outlines: bool) -> Observed:
        corrections = Corrections.of(self.aspect, self.speed, self.rotate)
        async with self._path_of(upload) as path:
            try:
                job = (observe_recording, path, self.input, self.fps, keep_outlines, corrections)
                return await self.site.video_jobs.run(*job, timeout_s=self.site.settings.max_analysis_s)
            except InputError as error:
                raise type(error)(error.code, f"{_name(upload)}: {error.message}", error.details) from None

    @asynccontextmanager
    async def _path_of(self, upload: UploadFile) -> AsyncIterator[Path]:
        """On Linux the upload stays a file without a name: nothing is copied, and no crash can leave it behind."""
        if OPEN_FILES.is_dir():
            descriptor = upload.file.fileno()
            upload.file.flush()
            yield OPEN_FILES / str(descriptor)
            return
        with TemporaryDirectory(dir=self.site.upload_folder) as folder:
            path = Path(folder) / "clip"
            with path.open("wb") as file:
                await asyncio.to_thread(shutil.copyfileobj, upload.file, file)
            yield path


def _name(upload: UploadFile) -> str:
    return upload.filename or "the clip"


Clips = Annotated[Uploads, Depends()]
