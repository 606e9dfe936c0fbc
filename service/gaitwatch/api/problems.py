"""Every error leaves as an RFC 9457 problem document with a stable `code`."""

import errno
import logging
from collections.abc import Mapping
from concurrent.futures.process import BrokenProcessPool
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException

from gaitwatch.errors import ConflictError, ForbiddenError, GaitwatchError, InputError, NotFoundError, OutageError
from gaitwatch.schema.faults import faults_by_field, in_one_line
from gaitwatch.schema.fields import Problem, encodable
from gaitwatch.storage.backends import is_disk_full
from gaitwatch.storage.keys import RevokedKeyError

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
STATUS = {ForbiddenError: 403, NotFoundError: 404, ConflictError: 409, InputError: 422, OutageError: 503}
CODES = {
    400: "malformed_request",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    408: "too_slow",
    413: "too_large",
}
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
FILES_UNUSABLE = (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOENT, errno.EIO, errno.EMFILE, errno.ENFILE)


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None, **more: Any) -> Response:
    document = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=encodable(detail), **more)
    return Response(document.model_dump_json(), status, headers, media_type=MEDIA_TYPE)


def unauthorized(detail: str) -> Response:
    return problem(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})


def outage(code: str, detail: str) -> Response:
    return problem(503, code, detail, {"Retry-After": "5"})


def answer_with_problems(app: FastAPI) -> None:
    """In place of FastAPI's own handlers. All other errors reach `RequestLog`."""

    async def handle(_: Request, error: Exception) -> Response:
        return explain(error)

    for kind in (RequestValidationError, HTTPException):
        app.add_exception_handler(kind, handle)


def explain(error: Exception) -> Response:
    system_error = _system_error(error)
    match error:
        case RevokedKeyError():
            return unauthorized(error.message)
        case GaitwatchError():
            return problem(STATUS[type(error)], error.code, error.message, **error.details)
        case RequestValidationError() | ValidationError():
            faults = faults_by_field(error.errors())
            return problem(422, "invalid_request", in_one_line(faults), fields=faults)
        case BrokenProcessPool():
            log.error("the analysis workers are unavailable", extra={"error": str(error)})
            return outage("workers_unavailable", "The service's workers were stopped, or cannot start. Try again.")
        case DBAPIError() if is_disk_full(error):
            return _disk_full()
        case OperationalError() | PoolTimeoutError():
            log.error("the database is unavailable", extra={"error": str(getattr(error, "orig", error))})
            return outage("database_unavailable", "The database cannot be used just now.")
        case _ if system_error and system_error.errno in DISK_FULL:
            return _disk_full()
        case _ if system_error and system_error.errno in FILES_UNUSABLE:
            log.error("a file cannot be used", extra={"error": str(system_error)})
            return outage("storage_unavailable", "The service cannot use its folders. Its log has the cause.")
        case HTTPException():
            return problem(error.status_code, CODES.get(error.status_code, "refused"), error.detail, error.headers)
    log.error("a request failed", exc_info=error)
    return problem(500, "internal_error", "The service failed. Its log has the cause, under this request's id.")


def _disk_full() -> Response:
    log.error("the disk is full")
    return problem(507, "disk_full", "The service's disk is full. Nothing was changed.")


def _system_error(error: BaseException | None) -> OSError | None:
    """FastAPI wraps whatever fails while it stores an upload in a 400."""
    if error is None or isinstance(error, OSError):
        return error
    return _system_error(error.__cause__)
