"""Corrections as pure functions from a `Room` to a valid `Room`, free of any user interface."""
