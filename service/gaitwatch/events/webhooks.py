"""Sends events over HTTP, signed to the Standard Webhooks specification."""

import json
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx
import standardwebhooks

from gaitwatch.events.delivery_worker import BusyError, RefusedError, UndeliveredError
from gaitwatch.schema.events import Event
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
        body = json.dumps({"type": f"walk.{event.decision}", "timestamp": data["time"], "data": data})
        message_id = f"msg_{self._webhook.id}_{event.id}"  # the same on retries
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
            raise UndeliveredError(f"The receiver cannot be reached: {error}") from None
        if answer.status_code == httpx.codes.GONE:
            self._store.disable(self._webhook.id, GONE)
            raise UndeliveredError(GONE)
        if not answer.is_success:
            raise _refusal(answer)

    def note_error(self, error: str | None) -> None:
        if error != self._error:
            self._store.note_error(self._webhook.id, error)
            self._error = error

    def close(self) -> None:
        if self._http:
            self._http.close()
            self._http = None


def _refusal(answer: httpx.Response) -> RefusedError:
    hint = " Redirects are not followed." if answer.is_redirect else ""
    message = f"The receiver answered {answer.status_code}.{hint}"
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
