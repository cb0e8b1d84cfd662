"""Learning in the background of a program's own process. A process for each memory would not do for many users."""

import logging
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

from memory_skills.store.layout import Layout
from memory_skills.store.reports import last_failure
from memory_skills.store.settings import read_settings
from memory_skills.worker.learning import learn

LOG = logging.getLogger("memskills")

_THREADS = 4
_POLL_SECONDS = 0.25
_EXIT_SECONDS = 60


class _Learners:
    """One job at a time for each memory, so that a busy user cannot take every thread."""

    def __init__(self, process: int) -> None:
        self._process = process
        self._pool = ThreadPoolExecutor(_THREADS, "memskills")
        self._lock = threading.Lock()
        self._busy: set[Path] = set()
        self._turns: dict[Path, Layout] = {}  # with turns to take notes on
        self._idle: dict[Path, tuple[Layout, float]] = {}  # to be consolidated at that time
        threading.Thread(target=self._watch_the_clock, name="memskills-idle", daemon=True).start()
        # `atexit` would be too late: by then the pools of threads are closed, and litellm needs one.
        threading._register_atexit(self._finish)  # type: ignore[attr-defined]

    def heard(self, layout: Layout) -> None:
        idle_at = time.monotonic() + read_settings(layout).idle_seconds
        with self._lock:
            self._turns[layout.state], self._idle[layout.state] = layout, (layout, idle_at)
        self._start_jobs()

    def _finish(self) -> None:
        """A program that ends right after a turn should still know it in its next run."""
        deadline = time.monotonic() + _EXIT_SECONDS
        while self._process == os.getpid() and (self._busy or self._turns) and time.monotonic() < deadline:
            time.sleep(0.02)

    def _watch_the_clock(self) -> None:
        while True:
            time.sleep(_POLL_SECONDS)
            self._start_jobs()

    def _start_jobs(self) -> None:
        # The pool refuses work once the program is ending. The turns wait in the journal for the next conversation.
        with self._lock, suppress(RuntimeError):
            due = {state: layout for state, (layout, at) in self._idle.items() if at <= time.monotonic()}
            for state, layout in (self._turns | due).items():
                if state not in self._busy and len(self._busy) < _THREADS:
                    self._pool.submit(self._learn, layout, state in due)
                    self._busy.add(state)
                    self._turns.pop(state, None)
                    if state in due:
                        del self._idle[state]

    def _learn(self, layout: Layout, is_boundary: bool) -> None:
        try:
            before = last_failure(layout, "learning")
            if layout.exists():
                learn(layout, is_boundary)
            if (failure := last_failure(layout, "learning")) and failure != before:
                LOG.warning("Learning failed, and the turns wait: %s", failure["cause"])
        finally:
            with self._lock:
                self._busy.remove(layout.state)
            self._start_jobs()


@cache
def _learners_of(process: int) -> _Learners:
    """A server's forked child has none of its parent's threads."""
    return _Learners(process)


def learn_in_background(layout: Layout) -> None:
    """Take notes now, and consolidate after an idle spell."""
    with suppress(RuntimeError):  # no thread starts once the program is ending; the turns wait in the journal
        _learners_of(os.getpid()).heard(layout)
