"""Sets of threads, as the bits of an integer."""

from collections.abc import Iterator


def groups(threads: int, size: int) -> Iterator[int]:
    """The part of the set in each run of `size` threads, counted from the start of that run."""
    while threads > 0:
        yield threads & ((1 << size) - 1)
        threads >>= size


def meet(first: int, second: int, size: int) -> bool:
    """Whether some run of `size` threads has a member of each."""
    return any(one and other for one, other in zip(groups(first, size), groups(second, size), strict=False))


def members(threads: int) -> Iterator[int]:
    return (thread for thread in range(threads.bit_length()) if threads >> thread & 1)
