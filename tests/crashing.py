"""Stopping a change halfway, as a killed process would."""

import os
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from unittest import mock


class Crash(BaseException):
    """No handler of the product's catches it."""


@contextmanager
def crash_at(step):
    """Stop before the file system's `step`th rename or removal, as a killed process would."""
    steps = count()

    def or_crash(act):
        def step_(*arguments, **options):
            if next(steps) >= step:
                raise Crash
            return act(*arguments, **options)

        return step_

    with mock.patch("os.replace", or_crash(os.replace)), mock.patch.object(Path, "unlink", or_crash(Path.unlink)):
        yield


def crashes(act, step):
    with suppress(Crash), crash_at(step):
        act()
        return False
    return True
