"""Requests and their errors."""

import ssl
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from gaitwatch.client import clips
from gaitwatch.errors import ConflictError, ForbiddenError, InputError, NotFoundError, UnavailableError
from gaitwatch.schema.fields import Problem, encodable

TIMEOUT = httpx.Timeout(60, connect=10)
ANALYSIS_TIMEOUT = httpx.Timeout(60, connect=10, read=None)  # the service has its own limit
KINDS = {401: ForbiddenError, 403: ForbiddenError, 404: NotFoundError, 409: ConflictError, 429: UnavailableError}

Progress = Callable[[int, int], None]  # bytes sent, and in all
Query = Mapping[str, Any]


def path_of(*parts: object) -> str:
    if {"", ".", ".."}.intersection(parts):
        raise InputError("invalid_request", "An id cannot be empty, or dots alone.")
    return "".join(f"/{quote(str(part), safe='')}" for part in parts)


class Transport:
    """HTTP to one service. It turns refusals and outages into `gaitwatch.errors`."""

    def __init__(self, server: str, key: str, ca_file: str | Path | None) -> None:
        self._server = (server if "://" in server else f"http://{server}").rstrip("/")
        # Loading the system's certificates takes longer than most requests, and plain HTTP needs none.
        trust = ssl.create_default_context(cafile=ca_file) if ca_file else not self._server.startswith("http://")
        with self._translated():
            headers = {b"X-API-Key": key.strip().encode()}
            base = httpx.URL(f"{self._server}/api/v1")
            # Given a transport, httpx ignores http_proxy, which would hand the key to another machine.
            direct = httpx.HTTPTransport(verify=trust) if _is_this_machine(base.host) else None
            self._http = httpx.Client(base_url=base, headers=headers, timeout=TIMEOUT, verify=trust, transport=direct)

    def call(self, method: str, path: str, body: object = None, **query: Any) -> bytes:
        with self._answer(self._http.build_request(method, path, json=body, params=_given(query))) as answer:
            return answer.read()

    def upload(self, path: str, recordings: Sequence[str | Path], progress: Progress | None, **query: Any) -> bytes:
        with ExitStack() as stack:
            files = [("file", (_label(each), stack.enter_context(clips.opened(Path(each))))) for each in recordings]
            request = self._http.build_request(
                "POST", path, files=files, params=_given(query), timeout=ANALYSIS_TIMEOUT
            )
            if progress and isinstance(request.stream, httpx.SyncByteStream):
                request.stream = _Counted(request.stream, int(request.headers["content-length"]), progress)
            return stack.enter_context(self._answer(request)).read()

    @contextmanager
    def stream(self, path: str, **query: Any) -> Iterator[httpx.Response]:
        with self._answer(self._http.build_request("GET", path, params=_given(query))) as answer:
            yield answer

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def _answer(self, request: httpx.Request) -> Iterator[httpx.Response]:
        with self._translated(), closing(self._http.send(request, stream=True)) as answer:
            if answer.headers.get("content-type") == "application/problem+json":
                problem = Problem.model_validate_json(answer.read())
                kind = UnavailableError if answer.is_server_error else KINDS.get(answer.status_code, InputError)
                raise kind(problem.code, problem.detail, problem.model_extra)
            if not answer.is_success:
                raise self._foreign_refusal(answer.status_code)
            yield answer

    def _foreign_refusal(self, status: int) -> InputError:
        """gaitwatch's own refusals are problem documents, so this one is a proxy's or another program's."""
        if status == 413:
            remedy = "Raise its limit, which nginx calls client_max_body_size."
            return InputError("too_large", f"A proxy at {self._server} refuses a request this large. {remedy}")
        if status in (502, 503, 504):
            message = f"A proxy answered {status} for {self._server}: gaitwatch is down, or slower than it allows."
            return UnavailableError("no_service", message)
        return UnavailableError("no_service", f"{self._server} answered {status}. Is it a gaitwatch service?")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except httpx.LocalProtocolError:  # its message would quote the key
            raise ForbiddenError("unauthorized", "The key holds characters that no key has.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            message = f"Cannot reach {self._server}: {error}. Is `gaitwatch serve` running?"
            raise UnavailableError("no_service", message) from None


class _Counted(httpx.SyncByteStream):
    def __init__(self, body: httpx.SyncByteStream, total: int, progress: Progress) -> None:
        self._body = body
        self._total = total
        self._progress = progress

    def __iter__(self) -> Iterator[bytes]:
        sent = 0
        for chunk in self._body:
            yield chunk
            sent += len(chunk)
            self._progress(sent, self._total)


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _given(query: Query) -> dict[str, Any]:
    return {name: value for name, value in query.items() if value is not None}


def _label(recording: str | Path) -> str:
    return encodable(Path(recording).name) or "frames"
