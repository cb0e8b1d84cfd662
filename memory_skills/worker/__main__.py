"""The one background process of a store: `python -m memory_skills.worker PROJECT`."""

import sys
from contextlib import suppress
from pathlib import Path

from memory_skills.errors import BusyError
from memory_skills.recall.code.check import check_code
from memory_skills.store import reports
from memory_skills.store.cache import BOUNDARY, CODE, TURN
from memory_skills.store.layout import Layout
from memory_skills.store.locating import locate
from memory_skills.store.lock import locked
from memory_skills.store.state import WORKER_LOCK
from memory_skills.worker.wake import is_called


def work(layout: Layout) -> None:
    # A hook that found the lock taken just as it was let go started no worker, so look again afterwards.
    while is_called(layout):
        try:
            with locked(layout.state / WORKER_LOCK, timeout=0.5):
                _serve(layout)
        except BusyError:
            return


def _serve(layout: Layout) -> None:
    """Answer the hooks' calls. While notes wait in scratch, stay to file them after an idle spell."""
    has_learned = False
    while is_called(layout):
        calls = [call for call in (CODE, TURN, BOUNDARY) if (layout.cache / call).exists()]
        _check(layout, CODE in calls)
        if calls == [CODE] and not has_learned:
            continue
        # Imported only now, since a session that has just started is waiting for the check.
        from memory_skills.worker.learning import learn, wait_until_idle

        if calls != [CODE]:
            (layout.cache / TURN).unlink(missing_ok=True)
            if is_boundary := BOUNDARY in calls:
                (layout.cache / BOUNDARY).unlink()
            has_learned = learn(layout, is_boundary)
        if has_learned:
            wait_until_idle(layout)


def _check(layout: Layout, is_asked_for: bool) -> None:
    (layout.cache / CODE).unlink(missing_ok=True)
    try:
        check_code(layout, only_if_stale=not is_asked_for)
    except Exception as error:
        reports.record_failure(layout, "hook", f"Checking facts against the code: {type(error).__name__}: {error}")


if __name__ == "__main__":
    # The project may be deleted or made read-only at any moment, and nobody is there to tell.
    with suppress(OSError):
        work(locate(Path(sys.argv[1])))
