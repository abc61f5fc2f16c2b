"""Progress as whole lines on stderr, which read as well in a log file as on a terminal."""

import sys
import time
from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from statistics import fmean

REPORT_EVERY_S = 20.0


def say(message: str) -> None:
    """A file's name may hold characters that steer a terminal."""
    print(message if message.isprintable() else ascii(message)[1:-1], file=sys.stderr, flush=True)


class Progress:
    """Reports the mean of each figure since the last line."""

    def __init__(self, name: str, total: int, done: int = 0) -> None:
        self.name, self.total, self.start = name, total, done
        self.reported, self.reported_at = done, time.monotonic()
        self.figures: dict[str, list[float]] = defaultdict(list)

    def update(self, done: int, figures: Mapping[str, float] = {}) -> None:
        for key, value in figures.items():
            self.figures[key].append(value)
        elapsed_s = time.monotonic() - self.reported_at
        if elapsed_s < REPORT_EVERY_S and done not in (self.start + 1, self.total):
            return
        each_s = elapsed_s / (done - self.reported)
        left = timedelta(seconds=round(each_s * (self.total - done)))
        means = "".join(f"  {key} {fmean(values):.4g}" for key, values in self.figures.items())
        say(f"{self.name}: {done}/{self.total}  {each_s:.2f} s each, {left} left{means}")
        self.reported, self.reported_at = done, time.monotonic()
        self.figures.clear()
