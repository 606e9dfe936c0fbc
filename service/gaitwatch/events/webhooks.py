"""Sends events over HTTP, signed to the Standard Webhooks specification."""

import json
from datetime import UTC, datetime

import httpx
import standardwebhooks

from gaitwatch.events.courier import RefusedError, UndeliveredError
from gaitwatch.schema.events import Event
from gaitwatch.storage.webhooks import Webhook, WebhookStore

TIMEOUT = httpx.Timeout(15, connect=5)
MAX_ANSWER_BYTES = 2**16


class WebhookSender:
    def __init__(self, webhook: Webhook, store: WebhookStore) -> None:
        self._webhook, self._store, self._error = webhook, store, webhook.error
        self._signer = standardwebhooks.Webhook(webhook.secret)
        self._http: httpx.Client | None = None

    def tend(self) -> None:
        """A webhook needs nothing between events."""

    def send(self, event: Event) -> None:
        data = event.model_dump(mode="json")
        body = json.dumps({"type": f"walk.{event.decision}", "timestamp": data["time"], "data": data})
        message_id, now = f"msg_{self._webhook.id}_{event.id}", datetime.now(UTC)  # the id stays the same on retries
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
        if not answer.is_success:
            hint = " Redirects are not followed." if answer.is_redirect else ""
            raise RefusedError(f"The receiver answered {answer.status_code}.{hint}")

    def note_error(self, error: str | None) -> None:
        if error != self._error:
            self._store.note_error(self._webhook.id, error)
            self._error = error

    def close(self) -> None:
        if self._http:
            self._http.close()
            self._http = None
