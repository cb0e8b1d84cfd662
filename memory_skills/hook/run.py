"""`memskills hook HOST`: one event in, at most one reply out, and exit 0 whatever happens."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.hook.opened import has_news, read_opened
from memory_skills.hook.payload import read_payload
from memory_skills.store.files import Json
from memory_skills.store.layout import locate
from memory_skills.store.settings import is_disabled


def run_hook(host_name: str, *, is_plugin: bool = False) -> None:
    try:
        if not is_disabled() and (reply := _reply(host_name, _payload(), is_plugin)):
            # ASCII only, so that no console encoding can change it.
            sys.stdout.write(json.dumps(reply) + "\n")
            sys.stdout.flush()
    except BaseException as error:
        with suppress(OSError):
            print(f"memskills: {error}", file=sys.stderr, flush=True)
    finally:
        # Does not wait for a thread that is still reading a stdin left open.
        os._exit(0)


def _reply(host_name: str, payload: Json, is_plugin: bool) -> Json:
    opened = read_opened(payload, host_name)
    if opened and opened.is_all and not has_news(opened):
        return {}
    # Imported here, since an agent opens many files about which there is nothing to say.
    from memory_skills.hook.respond import respond

    return respond(host_name, payload, opened, is_plugin=is_plugin)


def _payload() -> Json:
    try:
        return read_payload()
    except MemskillsError as error:
        from memory_skills.store import reports

        # The event that would name the project is what could not be read.
        if (layout := locate(Path())).exists:
            layout.check_format()
            reports.record_failure(layout, "hook", str(error))
        raise
