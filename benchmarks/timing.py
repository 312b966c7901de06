"""Compare jobs within one run, so that a slow or busy machine slows them all alike."""

import gc
import statistics
import time
import tracemalloc
from collections.abc import Callable

Job = Callable[[], object]


def time_ratios(baseline: Job, *jobs: Job, rounds: int) -> list[float]:
    """For each job, the median of its time over the baseline's in the same round."""
    everything = [baseline, *jobs]
    for job in everything:  # a first run pays for imports and caches
        job()
    gc.collect()
    gc.freeze()  # or each collection would walk every imported module
    seconds: list[list[float]] = [[] for _ in everything]
    for turn in range(rounds):
        for place in range(len(everything)):
            index = (turn + place) % len(everything)  # no job is always first
            gc.collect()
            start = time.perf_counter()
            everything[index]()
            seconds[index].append(time.perf_counter() - start)
    return [
        statistics.median(ours / base for ours, base in zip(each, seconds[0], strict=True))
        for each in seconds[1:]
    ]


def memory_ratio(baseline: Job, job: Job) -> float:
    """The peak of what Python allocates during the job, over the baseline's."""
    return _peak(job) / _peak(baseline)


def _peak(job: Job) -> int:
    gc.collect()
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
