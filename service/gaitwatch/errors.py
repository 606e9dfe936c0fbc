"""The one kind of error that is meant for users' eyes."""

from collections.abc import Mapping
from typing import Any


class InputError(Exception):
    """Input that cannot be used. `code` is stable; the message names the cause and what to do."""

    def __init__(self, code: str, message: str, details: Mapping[str, Any] | None = None) -> None:
        super().__init__(code, message, details)
        self.code = code
        self.message = message
        self.details = details or {}

    def __str__(self) -> str:
        return self.message


class NotFoundError(InputError):
    """The named thing does not exist."""


class ConflictError(InputError):
    """The request is sound, but not in the present state."""


class ForbiddenError(InputError):
    """The request is not allowed with this key, or at this site."""


class UnavailableError(InputError):
    """Something that the request needs cannot be reached just now."""
