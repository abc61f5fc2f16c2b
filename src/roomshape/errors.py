"""The errors a user can cause and mend."""


class RoomshapeError(Exception):
    """Bad input. The message is one line that names the cause, fit to show without a traceback."""
