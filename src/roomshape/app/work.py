"""A short queue in front of a few threads, so that load makes the server answer "later" and not swell."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from roomshape.errors import RoomshapeError

Result = TypeVar("Result")


class QueueFullError(RoomshapeError):
    pass


class WorkQueue:
    """Used from the event loop's thread only."""

    def __init__(self, length: int, workers: int = 2) -> None:
        self.length, self.taken = length, 0
        self._threads = ThreadPoolExecutor(workers)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place, from before an upload is read until its answer is ready."""
        if self.taken >= self.length:
            raise QueueFullError(f"the queue is full (limit: {self.length}); try again in a moment")
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1

    async def run(self, job: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._threads.submit(job))
