"""Labelled images in our own and other people's formats."""

from roomshape.datasets.dataset import Dataset, Example, Skipped
from roomshape.datasets.formats import open_dataset, splits_of

__all__ = ["Dataset", "Example", "Skipped", "open_dataset", "splits_of"]
