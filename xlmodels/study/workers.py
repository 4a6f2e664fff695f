"""Runs independent tasks on the joblib backend in force: threads, processes or a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import scipy.linalg  # noqa: F401  # loaded now, so that its BLAS is held to one thread too
from joblib import Parallel, delayed, parallel_config
from joblib.parallel import LokyBackend, get_active_backend
from threadpoolctl import threadpool_limits

from xlmodels.errors import InputError

Progress = Callable[[int, int, str], None]
T = TypeVar("T")


@contextmanager
def workers(jobs: int, processes: bool) -> Iterator[None]:
    """Threads start at once and the fits release the GIL; only a search is long enough to repay new processes."""
    if not jobs:
        raise InputError("The number of jobs cannot be 0. Give the cores to use, or -1 for all.")
    backend = get_active_backend()[0]
    if isinstance(backend, LokyBackend) and not processes:
        backend = "threading"
    with threadpool_limits(1), parallel_config(backend, n_jobs=jobs):
        yield


def run_all(tasks: Sequence[Callable[[], T]], text: str, progress: Progress | None) -> list[T]:
    """The tasks' results, in order."""
    if not tasks:
        return []
    report = progress or (lambda done, total, text: None)
    report(0, len(tasks), text)
    results = []
    for result in Parallel(return_as="generator", batch_size=1, max_nbytes=None)(
        map(delayed(_alone), tasks)
    ):
        results.append(result)
        report(len(results), len(tasks), text)
    return results


def _alone(task: Callable[[], T]) -> T:
    """On one thread sums are always taken in one order, so one seed gives one result on any number of workers."""
    with threadpool_limits(1), parallel_config(backend="sequential", n_jobs=1):
        return task()
