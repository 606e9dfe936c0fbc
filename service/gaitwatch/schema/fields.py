"""Values that several resources have."""

import unicodedata
from base64 import b64encode
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Generic, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

DEFAULT_FAR = 0.01
MAX_ID_CHARS = 200
MAX_STORED_ID_CHARS = 3 * MAX_ID_CHARS  # composing can triple a text, and stored ids were measured before it
ONE_LINE = r"^[^\x00-\x1f]+$"
NO_NULL = r"^[^\x00]*$"

Item = TypeVar("Item")


def _addressable(name: str) -> str:
    if name in (".", ".."):
        raise ValueError("dots alone cannot stand in a URL")
    return name


def composed(text: str) -> str:
    """macOS spells accents in file names differently from a keyboard; both must name one subject."""
    return unicodedata.normalize("NFC", text)


def encodable(text: str) -> str:
    """With ? for half a surrogate pair, as in a file name that is not UTF-8."""
    return text.encode(errors="replace").decode()


def not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("spaces alone are not a name")
    return text


def _short_enough(subject_id: str) -> str:
    if len(subject_id) > MAX_ID_CHARS:
        raise ValueError(f"an id may have at most {MAX_ID_CHARS} characters, in Unicode's composed form")
    return subject_id


Text = Annotated[str, StringConstraints(max_length=200, pattern=NO_NULL)]
IdText = Annotated[str, StringConstraints(max_length=MAX_STORED_ID_CHARS, pattern=NO_NULL)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=100, pattern=ONE_LINE), AfterValidator(_addressable)]
SubjectId = Annotated[
    str,
    StringConstraints(min_length=1, max_length=MAX_STORED_ID_CHARS, pattern=ONE_LINE),
    AfterValidator(_addressable),
    AfterValidator(composed),
]
NewName = Annotated[Name, AfterValidator(not_blank)]
NewSubjectId = Annotated[SubjectId, AfterValidator(_short_enough), AfterValidator(not_blank)]
Far = Annotated[float, Field(gt=0, lt=1, description="The false-accept rate, as a fraction: 0.01 is 1%.")]
Serial = Annotated[int, Field(ge=0, le=2**53)]


class Form(BaseModel):
    """A request's body. A misspelt field is refused, and no value is repeated in an error."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)


class Page(BaseModel, Generic[Item]):
    """One page of a list."""

    items: list[Item]
    next: str | int | None = Field(None, description="Pass this as `after` for more; null on the last page.")

    @classmethod
    def cut(cls, found: Sequence[Item], limit: int, cursor: Callable[[Item], str | int | None]) -> Self:
        """`found` has one item over the limit if there are more."""
        return cls(items=list(found[:limit]), next=cursor(found[limit - 1]) if len(found) > limit else None)


class Problem(BaseModel):
    """RFC 9457. Some codes add members of their own."""

    model_config = ConfigDict(extra="allow")

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str


def moment(unix_time: float) -> datetime:
    return datetime.fromtimestamp(unix_time, UTC)


def unix_time(time: datetime) -> float:
    """A time without an offset is in UTC."""
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def data_url(image: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{b64encode(image).decode()}"
