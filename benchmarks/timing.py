"""The stopwatches."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

MICROSECONDS = 1e6  # in a second


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result, and the least CPU seconds of the repeats."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def wall_seconds(work: Callable[[], object]) -> float:
    """The least wall-clock time of as many runs as it takes to fill a second."""
    seconds: list[float] = []
    while sum(seconds) < 1:
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)
