"""`memskills hook HOST`: one event in, at most one reply out, and exit 0 whatever happens."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from memory_skills import hosts
from memory_skills.errors import MemskillsError
from memory_skills.hook.echo import is_echo
from memory_skills.hook.payload import read_payload
from memory_skills.hook.steps import Steps
from memory_skills.installing.settling import settled
from memory_skills.store import status
from memory_skills.store.files import Json
from memory_skills.store.layout import UNINSTALLED, Layout, as_guest, locate, user_layout
from memory_skills.store.settings import is_disabled, saved_settings

_MOVE_SECONDS = 0.2  # for each lock of a memory that has to move


def run_hook(host_name: str, *, is_plugin: bool = False) -> None:
    try:
        if not is_disabled() and (reply := respond(host_name, _payload(), is_plugin=is_plugin)):
            # ASCII only, so that no console encoding can change it.
            sys.stdout.write(json.dumps(reply) + "\n")
            sys.stdout.flush()
    except BaseException as error:
        with suppress(OSError):
            print(f"memskills: {error}", file=sys.stderr, flush=True)
    finally:
        # Does not wait for a thread that is still reading a stdin left open.
        os._exit(0)


def _payload() -> Json:
    try:
        return read_payload()
    except MemskillsError as error:
        # The event that would name the project is what could not be read.
        if (layout := locate(Path())).exists:
            layout.check_format()
            status.record_failure(layout, "hook", str(error))
        raise


def respond(host_name: str, payload: Json, *, is_plugin: bool = False) -> Json:
    host_name = hosts.sender_of(payload, host_name)
    host = hosts.host_named(host_name)
    event = host.read_event(payload)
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
        status.note_call(layout, host_name)
        # A boundary only wakes the worker, which does no harm twice.
        if event.kind != hosts.BOUNDARY and is_echo(layout, event):
            return host.write_reply(payload, "", "")
        steps = Steps(layout, event, host_name)
        steps.handle()
    return host.write_reply(payload, steps.context, _told(notices + steps.notices))


def _told(notices: list[str]) -> str:
    return f"memskills: {' '.join(notices)}" if notices else ""


def _memory_for(layout: Layout, event: hosts.Event, host_name: str, is_plugin: bool) -> Layout | None:
    if layout.exists:
        return None if (layout.state / UNINSTALLED).exists() and not is_plugin else layout
    is_invited = is_plugin or host_name in saved_settings(user_layout()).get("hosts", [])
    if not is_invited or event.kind not in (hosts.START, hosts.PROMPT) or not layout.checkout.is_dir():
        return None
    from memory_skills.store.store import Store

    Store(guest := as_guest(layout)).create()
    return guest
