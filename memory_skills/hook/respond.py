"""The reply to one event: its memory is found, and the steps for its kind are taken."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memory_skills import hosts
from memory_skills.errors import BusyError, MemskillsError
from memory_skills.hook.opened import Opened
from memory_skills.hook.steps import Steps
from memory_skills.hosts import COMMAND_FAILED, COMMAND_WORKED, Event
from memory_skills.project.finding import settled
from memory_skills.store import reports
from memory_skills.store.cache import cache_locked, make_cache
from memory_skills.store.files import Json, read_json, write_json
from memory_skills.store.layout import Layout, user_layout
from memory_skills.store.locating import without_init
from memory_skills.store.lock import locked
from memory_skills.store.settings import saved_settings
from memory_skills.store.state import UNINSTALLED
from memory_skills.text.plain import digest

_MOVE_SECONDS = 0.2  # for each lock of a memory that has to move
_TURN_SECONDS = 0.5

_ECHO_SECONDS = 10
_RECENT = 16


def respond(host_name: str, payload: Json, opened: Opened | None, *, is_plugin: bool = False) -> Json:
    host_name = hosts.sender_of(payload, host_name)
    host = hosts.host_named(host_name)
    event = None if opened and opened.is_all else host.read_event(payload)
    if opened and opened.paths:
        event = event or hosts.Event(hosts.FILES, opened.session, opened.folder)
        event = event._replace(files=tuple(opened.paths))
    if event is None:
        return {}
    is_start = event.kind == hosts.START
    with settled(Path(event.folder), _MOVE_SECONDS, searches=is_start) as (found, notices):
        if not (layout := _memory_for(found, event, host_name, is_plugin)):
            return host.write_reply(payload, "", _told(notices)) if notices else {}
        try:
            layout.check_format()
        except MemskillsError as error:
            return host.write_reply(payload, "", _told([str(error)])) if is_start else {}
        make_cache(layout)
        reports.note_call(layout, host_name)
        # A boundary only wakes the worker, and a file's facts are sent once, so neither does harm twice.
        if event.kind not in (hosts.BOUNDARY, hosts.FILES) and is_echo(layout, event):
            return host.write_reply(payload, "", "")
        with _in_turn(layout, event):
            steps = Steps(layout, event, host_name)
            steps.handle()
    return host.write_reply(payload, steps.context, _told(notices + steps.notices))


@contextmanager
def _in_turn(layout: Layout, event: hosts.Event) -> Iterator[None]:
    """Hooks that run at the same moment, as for several files, each have to know what the others have sent."""
    with ExitStack() as stack:
        with suppress(OSError, BusyError):  # better twice than never
            if event.files or event.overlaps:
                stack.enter_context(locked(layout.cache / "files.lock", _TURN_SECONDS))
        yield


def _told(notices: list[str]) -> str:
    return f"memskills: {' '.join(notices)}" if notices else ""


def _memory_for(layout: Layout, event: hosts.Event, host_name: str, is_plugin: bool) -> Layout | None:
    if layout.exists():
        return None if (layout.state / UNINSTALLED).exists() and not is_plugin else layout
    is_invited = is_plugin or host_name in saved_settings(user_layout()).get("hosts", [])
    if not is_invited or event.kind not in (hosts.START, hosts.PROMPT) or not layout.checkout.is_dir():
        return None
    from memory_skills.store.store import Store

    (store := Store(without_init(layout))).create()
    return store.layout


def is_echo(layout: Layout, event: Event) -> bool:
    """True for all but the first of the hooks that ask about one event."""
    path, seal = (
        layout.cache / "sessions" / f"{digest(event.session)}.last",
        digest(event.kind, event.text, event.mark, str(event.keeps_context)),
    )
    try:
        with cache_locked(layout):
            last = read_json(path)
            seals = last.get("seals", []) if abs(time.time() - last.get("time", 0)) < _ECHO_SECONDS else []
            if seal in seals:
                return True
            # Without a mark, the same words after another event are a new event.
            kept = seals[-_RECENT:] if event.mark.strip() or event.kind in (COMMAND_FAILED, COMMAND_WORKED) else []
            write_json(path, {"time": time.time(), "seals": [*kept, seal]}, durable=False)
    except (OSError, BusyError):
        pass  # better twice than never
    return False
