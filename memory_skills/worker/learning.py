"""What the worker does after a turn, and at the end of a session."""

import time

from memory_skills.capture.pause import is_paused
from memory_skills.consolidate import consolidate, take_notes
from memory_skills.edit.purge import finish_purge
from memory_skills.learn.model.usage import should_share_a_call
from memory_skills.recall.code.check import check_code
from memory_skills.recall.indexing import refresh_index
from memory_skills.store import reports
from memory_skills.store.cache import BOUNDARY
from memory_skills.store.facts import moment_of
from memory_skills.store.files import touch
from memory_skills.store.layout import Layout
from memory_skills.store.locating import note_project
from memory_skills.store.settings import AUTO, read_settings
from memory_skills.store.state import has_more_to_learn
from memory_skills.store.store import LOCK_SECONDS, Store
from memory_skills.store.team.stale_edits import check_team_files
from memory_skills.worker.wake import is_called

_POLL_SECONDS = 0.1


def learn(layout: Layout, is_boundary: bool) -> bool:
    """Returns whether there is a point in waiting for an idle spell."""
    store = Store(layout.reread())
    has_learned = _learn(store, is_boundary)
    reports.leave_warnings(layout, store.warnings)
    return has_learned


def _learn(store: Store, is_boundary: bool) -> bool:
    layout = store.layout
    failure = reports.last_failure(layout, "learning")
    try:
        is_resting = _is_backing_off(layout)
        resting = failure.get("engines", []) if is_resting else []
        # With `auto`, one agent's failure leaves the others free to learn.
        may_learn = not is_paused(layout) and (not is_resting or (bool(resting) and failure["model"] == AUTO))
        # What was too much for a hook needs no model, so it is done in any case.
        store.catch_up()
        finish_purge(store)
        check_team_files(store, LOCK_SECONDS)
        note_project(layout)
        refresh_index(layout)
        if may_learn and is_boundary:
            consolidate(store, resting=resting)
        elif may_learn and not should_share_a_call(layout):
            take_notes(store, resting)
        # The turn may have changed the code in ways that are not staged.
        check_code(layout, only_if_stale=may_learn and is_boundary)
    except Exception as error:
        if reports.last_failure(layout, "learning") == failure:
            reports.record_failure(layout, "learning", f"{type(error).__name__}: {error}", model=failure.get("model"))
        return False
    return may_learn and not is_boundary


def wait_until_idle(layout: Layout) -> None:
    deadline = time.monotonic() + read_settings(layout).idle_seconds
    while has_more_to_learn(layout) and not is_called(layout):
        if time.monotonic() >= deadline:
            touch(layout.cache / BOUNDARY)
        time.sleep(_POLL_SECONDS)


def _is_backing_off(layout: Layout) -> bool:
    failure = reports.last_failure(layout, "learning")
    if not failure or failure.get("model") != read_settings(layout).model:
        return False
    pause: int = reports.RETRY_PAUSES[: failure["count"]][-1]
    return time.time() < moment_of(failure["time"]) + pause
