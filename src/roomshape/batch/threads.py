"""Jobs on this machine: while one image is in the network, the next is being decoded."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from roomshape.batch.jobs import Job, Product

# The network already uses every core. A few jobs at once fill its gaps, and each holds an image in memory.
THREADS = min(4, max(2, (os.cpu_count() or 1) // 2))


def in_threads(work: Callable[[Job], Product], jobs: Sequence[Job]) -> Iterator[tuple[Job, Product]]:
    """In order, with a bounded number under way, so that memory does not grow with the batch."""
    if len(jobs) == 1:
        yield jobs[0], work(jobs[0])
        return
    pool = ThreadPoolExecutor(THREADS)
    waiting: deque[tuple[Job, Future[Product]]] = deque()
    try:
        for job in jobs:
            waiting.append((job, pool.submit(work, job)))
            if len(waiting) > 2 * THREADS:
                first, future = waiting.popleft()
                yield first, future.result()
        for job, future in waiting:
            yield job, future.result()
    finally:
        pool.shutdown(cancel_futures=True)
