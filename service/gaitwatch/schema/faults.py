"""What is wrong with a request's values, in the user's words. Values are left out, since one may be a password."""

from collections.abc import Iterable, Mapping
from typing import Any

from gaitwatch.schema.fields import encodable

PLACES = ("body", "query", "path", "header")
MAX_FAULTS = 5
WEB_ADDRESS = "Write it as http://host/path or https://host/path."
WORDS = {
    "missing": "This is needed.",
    "extra_forbidden": "There is no such field.",
    "string_too_short": "This cannot be empty.",
    "string_too_long": "Use at most {max_length} characters.",
    "string_pattern_mismatch": "It is empty, or holds a character that is not allowed here.",
    "too_short": "Give at least {min_length}.",
    "too_long": "Give at most {max_length}.",
    "greater_than": "It must be above {gt}.",
    "greater_than_equal": "It must be at least {ge}.",
    "less_than": "It must be below {lt}.",
    "less_than_equal": "It must be at most {le}.",
    "url_parsing": WEB_ADDRESS,
    "url_scheme": WEB_ADDRESS,
}


def faults_by_field(errors: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """From pydantic's errors. A fault of the whole request has the field ""."""
    faults = {_field(error["loc"]): _words(error) for error in errors}
    return dict(list(faults.items())[:MAX_FAULTS])


def in_one_line(faults: Mapping[str, str]) -> str:
    return " ".join(f"{field}: {words}" if field else words for field, words in faults.items())


def _field(location: tuple[str | int, ...]) -> str:
    parts = location[1:] if location and location[0] in PLACES else location
    return encodable(".".join(map(str, parts)))


def _words(error: Mapping[str, Any]) -> str:
    if error["type"] in WORDS:
        return WORDS[error["type"]].format(**error.get("ctx", {}))
    text = encodable(error["msg"]).removeprefix("Value error, ").replace("Input should", "It must")
    return f"{text[:1].upper()}{text[1:]}."
