"""Every error leaves as an RFC 9457 problem document with a stable `code`."""

import errno
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from gaitwatch.errors import ConflictError, InputError, NotFoundError

STATUS = {NotFoundError: 404, ConflictError: 409, InputError: 422}
CODES = {400: "malformed_request", 404: "not_found", 405: "method_not_allowed", 413: "too_large"}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    document = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return JSONResponse(document.model_dump(), status, headers, media_type="application/problem+json")


def answer_with_problems(app: FastAPI) -> None:
    for kind in (InputError, RequestValidationError, ValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _explain)


async def _explain(_: Request, error: Exception) -> JSONResponse:
    match error:
        case InputError():
            return problem(STATUS[type(error)], error.code, error.message)
        case RequestValidationError() | ValidationError():
            # Values are left out, since one may be a password.
            faults = [
                f"{'.'.join(map(ascii, fault['loc']))}: {fault['msg']}".replace("'", "") for fault in error.errors()
            ]
            return problem(422, "invalid_request", "; ".join(faults[:5]))
        case _ if _is_disk_full(error):
            return problem(507, "disk_full", "The service's disk is full. Nothing was changed.")
        case HTTPException():
            return problem(error.status_code, CODES.get(error.status_code, "refused"), error.detail, error.headers)
    return problem(500, "internal_error", "The service failed. Its log has the cause.")


def _is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, OperationalError):
        return getattr(error.orig, "sqlite_errorname", "") == "SQLITE_FULL"
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return error is not None and _is_disk_full(error.__cause__)
