"""How long work tells a progress bar where it stands."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # the step, how much of it is done, and its size


def silent(step: str, done: int, size: int) -> None:
    """Progress that nobody watches."""
