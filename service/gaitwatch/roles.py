"""What an API key may do."""

from enum import StrEnum
from typing import Self


class Role(StrEnum):
    """Each may do all that those before it may."""

    VIEWER = "viewer"
    OPERATOR = "operator"
    ADMIN = "admin"

    def covers(self, other: Self) -> bool:
        return list(Role).index(self) >= list(Role).index(other)
