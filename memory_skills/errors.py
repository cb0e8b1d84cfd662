"""Errors that are shown to the user without a traceback."""


class MemskillsError(Exception):
    """Something the user can act on. The message names the cause and the fix."""


class NoMemoryError(MemskillsError):
    """The project has no memory yet."""


class BusyError(MemskillsError):
    """Another process holds a lock."""


class EngineError(MemskillsError):
    """A model call failed, or its reply was unusable."""


class NotFoundError(MemskillsError):
    """No fact or commit has that id."""
