"""A value that is kept small until it is needed, since a tree has thousands of them and a rule reads few."""

import pickle
import zlib
from functools import lru_cache
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Packed(Generic[Value]):
    __slots__ = ("_data",)

    def __init__(self, value: Value) -> None:
        self._data = zlib.compress(pickle.dumps(value), 1)

    @property
    def value(self) -> Value:
        value: Value = _unpacked(self._data)
        return value


@lru_cache(1024)
def _unpacked(data: bytes) -> Any:
    return pickle.loads(zlib.decompress(data))
