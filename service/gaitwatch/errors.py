"""The one kind of error that is meant for users' eyes."""


class InputError(Exception):
    """Input that cannot be used. `code` is stable; the message names the cause and what to do."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class NotFoundError(InputError):
    """The named thing does not exist."""


class ConflictError(InputError):
    """The request is sound, but not in the present state."""
