"""The errors that are meant for users' eyes."""

from collections.abc import Mapping
from typing import Any, Self


class GaitwatchError(Exception):
    """A failure with a stable `code`, and a message that names the cause and what to do."""

    def __init__(self, code: str, message: str, details: Mapping[str, Any] | None = None) -> None:
        super().__init__(code, message, details)
        self.code = code
        self.message = message
        self.details = details or {}

    @classmethod
    def of_field(cls, code: str, field: str, message: str) -> Self:
        """For a fault in one field of a form, beside which the console shows it."""
        return cls(code, message, {"fields": {field: message}})

    def __str__(self) -> str:
        return self.message


class InputError(GaitwatchError):
    """Input that cannot be used. Sending the same again will not help."""


class NotFoundError(InputError):
    """The named thing does not exist."""


class ConflictError(InputError):
    """The request is sound, but not in the present state."""


class ForbiddenError(InputError):
    """The request is not allowed with this key, or at this site."""


class OutageError(GaitwatchError):
    """Something that the work needs cannot be reached just now. The input is not to blame."""


class UnavailableError(OutageError, InputError):
    """An outage as `Client` reports it: there, `except InputError` is documented to catch every failed call.

    Only the client raises it. All other code raises and catches `OutageError`.
    """
