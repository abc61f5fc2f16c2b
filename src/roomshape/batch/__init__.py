"""Many files at a time, without losing anyone's work.

Workers only read and compute (`jobs`); one writer checks each target before it replaces it (`results`).
"""

from roomshape.batch.inputs import Found, Item, find_images, find_results, is_output
from roomshape.batch.jobs import Settings
from roomshape.batch.results import Results
from roomshape.batch.runner import Batch, Outcome, on_this_machine, predict_file

__all__ = [
    "Batch",
    "Found",
    "Item",
    "Outcome",
    "Results",
    "Settings",
    "find_images",
    "find_results",
    "is_output",
    "on_this_machine",
    "predict_file",
]
