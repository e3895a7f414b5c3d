"""The `[tune]` table of the settings, in which a person fixes a kernel's values."""

from typing import NamedTuple

from warp2wave.workspace.values import Reader, fields, flag, table


class Pin(NamedTuple):
    threads: int | None = None  # the launch bound
    waves: int | None = None  # the least on each SIMD
    block: int | None = None  # the size to launch it with
    skip: bool = False

    @property
    def is_set(self) -> bool:
        return self != Pin()


def read_pins(value: object) -> dict[str, Pin]:
    readers = {"threads": _up_to(1024), "waves": _up_to(16), "block": _up_to(1024), "skip": flag}
    pins = {}
    for kernel, given in table(value).items():
        try:
            pins[kernel] = Pin(**fields(given, readers))
        except ValueError as error:
            raise ValueError(f"{kernel}: {error}") from error
    return pins


def _up_to(most: int) -> Reader:
    def read(value: object) -> int:
        if type(value) is not int or not 1 <= value <= most:
            raise ValueError(f"expected a whole number from 1 to {most}, not {value!r}")
        return value

    return read
