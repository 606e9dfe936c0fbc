"""Sends events over HTTP, signed to the Standard Webhooks specification."""

import json
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx
import standardwebhooks

from gaitwatch.events.delivery_worker import BusyError, RefusedError, UndeliveredError
from gaitwatch.events.network_faults import cause_of
from gaitwatch.schema.events import Event
from gaitwatch.schema.webhooks import WebhookTest
from gaitwatch.storage.webhooks import Webhook, WebhookStore

TIMEOUT = httpx.Timeout(15, connect=5)
MAX_ANSWER_BYTES = 2**16
OVERLOADED = (429, 502, 503, 504)
MAX_RETRY_AFTER_S = 3600.0  # a wrong header must not silence a webhook for days
GONE = "The receiver answered 410 Gone, so this webhook is disabled. To use it again, remove it and add it anew."


class WebhookSender:
    """The `Consumer` for one webhook."""

    def __init__(self, webhook: Webhook, store: WebhookStore) -> None:
        self._webhook = webhook
        self._store = store
        self._error = webhook.error
        self._signer = standardwebhooks.Webhook(webhook.secret)
        self._http: httpx.Client | None = None

    def maintain(self) -> None:
        """A webhook needs nothing between events."""

    def send(self, event: Event) -> None:
        data = event.model_dump(mode="json")
        message_id = f"msg_{self._webhook.id}_{event.id}"  # the same on retries
        answer = self._post(message_id, {"type": f"walk.{event.decision}", "timestamp": data["time"], "data": data})
        if answer.status_code == httpx.codes.GONE:
            self._store.disable(self._webhook.id, GONE)
            raise UndeliveredError(GONE)
        if not answer.is_success:
            raise _refusal(answer)

    def send_test(self) -> WebhookTest:
        """It is tried once, and changes neither the webhook's counts nor its state."""
        data = {"webhook": self._webhook.id, "name": self._webhook.name}
        message = {"type": "webhook.test", "timestamp": datetime.now(UTC).isoformat(), "data": data}
        try:
            answer = self._post(f"msg_test_{uuid.uuid4().hex}", message)
        except UndeliveredError as error:
            return WebhookTest(delivered=False, status=None, error=str(error))
        fault = None if answer.is_success else _answered(answer)
        return WebhookTest(delivered=answer.is_success, status=answer.status_code, error=fault)

    def note_error(self, error: str | None) -> None:
        if error or self._error:
            self._store.note_error(self._webhook.id, error)
            self._error = error

    def close(self) -> None:
        if self._http:
            self._http.close()
            self._http = None

    def _post(self, message_id: str, message: Mapping[str, object]) -> httpx.Response:
        body = json.dumps(message)
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message_id, now, body),
        }
        self._http = self._http or httpx.Client(timeout=TIMEOUT, follow_redirects=False)
        try:
            with self._http.stream("POST", self._webhook.url, content=body, headers=headers) as answer:
                # Reading a short answer keeps the connection; a long or endless one is left unread.
                if int(answer.headers.get("content-length", MAX_ANSWER_BYTES)) < MAX_ANSWER_BYTES:
                    list(answer.iter_raw())
        except httpx.TimeoutException:
            raise UndeliveredError("The receiver did not answer in time.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UndeliveredError(f"The receiver cannot be reached. {cause_of(error)}") from None
        return answer


def _answered(answer: httpx.Response) -> str:
    hint = " Redirects are not followed." if answer.is_redirect else ""
    return f"The receiver answered {answer.status_code}.{hint}"


def _refusal(answer: httpx.Response) -> RefusedError:
    message = _answered(answer)
    wait_s = min(_retry_after_s(answer.headers.get("retry-after", "")), MAX_RETRY_AFTER_S)
    if wait_s > 0:
        return BusyError(f"{message} It asked for a pause, and gets one of {wait_s:.0f} s.", wait_s)
    return BusyError(message, 0.0) if answer.status_code in OVERLOADED else RefusedError(message)


def _retry_after_s(header: str) -> float:
    """It holds seconds or an HTTP date. Anything else counts as 0."""
    if header.isdecimal():
        return float(header)
    try:
        date = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return 0.0
    return (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
