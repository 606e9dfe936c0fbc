"""How long to wait before connecting to a camera again."""

import random

from gaitwatch.errors import InputError
from gaitwatch.video.stream_faults import LOGIN_TOO_LONG, WRONG_PASSWORD

FIRST_RETRY_S = 0.25
LAST_RETRY_S = 3.0
STABLE_S = 4 * LAST_RETRY_S  # a connection that lasted this long starts the backoff afresh
# Cameras lock an account after five to seven wrong logins in a row. The second is for one that was still booting.
SECOND_LOGIN_S = 60.0
LATER_LOGINS_S = 3600.0
LOGIN_FAULTS = (WRONG_PASSWORD.code, LOGIN_TOO_LONG)
LOCKOUT_NOTE = (
    "So that the camera does not lock the account, the login is tried twice, and then hourly"
    " or when the camera is edited."
)


class Retries:
    """Exponential backoff, with far longer pauses after a refused login."""

    def __init__(self) -> None:
        self._backoff_s = FIRST_RETRY_S
        self._has_failed_login = False

    def note_login(self) -> None:
        """Only this ends a row of wrong logins. An outage in between does not."""
        self._has_failed_login = False

    def pause_s(self, error: InputError, lasted_s: float) -> float:
        if error.code in LOGIN_FAULTS:
            pause_s = LATER_LOGINS_S if self._has_failed_login else SECOND_LOGIN_S
            self._has_failed_login = True
            return pause_s
        self._backoff_s = FIRST_RETRY_S if lasted_s > STABLE_S else min(2 * self._backoff_s, LAST_RETRY_S)
        return self._backoff_s * random.uniform(0.5, 1)


def explained(error: InputError) -> InputError:
    """Says so if the next try is far off."""
    return InputError(error.code, f"{error.message} {LOCKOUT_NOTE}") if error.code in LOGIN_FAULTS else error
