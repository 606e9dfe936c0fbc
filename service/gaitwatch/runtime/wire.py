"""Messages as MessagePack, for wherever they leave the machine or are stored. Never a pickle."""

from functools import cache
from typing import Any, TypeVar

import msgspec
import numpy as np
from pydantic import BaseModel

Value = TypeVar("Value")


def pack(message: object) -> bytes:
    return msgspec.msgpack.encode(message, enc_hook=_plain)


def unpack(data: bytes, kind: type[Value]) -> Value:
    value: Value = _decoder(kind).decode(data)  # type: ignore[arg-type]
    return value


@cache
def _decoder(kind: Any) -> "msgspec.msgpack.Decoder[Any]":
    return msgspec.msgpack.Decoder(kind, dec_hook=_rebuilt)


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    if isinstance(value, np.ndarray):
        return value.shape, value.astype("<f4").tobytes()
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(type(value))


def _rebuilt(kind: Any, plain: Any) -> object:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return kind.model_validate_json(plain)
    shape, data = plain
    return np.frombuffer(data, "<f4").reshape(shape)
