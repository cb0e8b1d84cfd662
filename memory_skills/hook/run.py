"""`memskills hook HOST`: one event in, at most one reply out, and exit 0 whatever happens."""

import _thread
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.hook.opened import has_news, read_opened
from memory_skills.store.files import Json
from memory_skills.store.locating import locate
from memory_skills.store.settings import is_disabled

MAX_PAYLOAD_BYTES = 64_000_000
_STDIN_SECONDS = 1.5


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
        if (layout := locate(Path())).exists():
            layout.check_format()
            reports.record_failure(layout, "hook", str(error))
        raise


def read_payload() -> Json:
    """Empty if no JSON object arrives in time."""
    data, found = bytearray(), list[Json]()
    reading = _thread.allocate_lock()  # threading is slow to import
    reading.acquire()

    def read() -> None:
        _read(data, found)
        reading.release()

    _thread.start_new_thread(read, ())
    reading.acquire(timeout=_STDIN_SECONDS)
    if found:
        return found[0]
    if len(data) > MAX_PAYLOAD_BYTES:
        raise MemskillsError(f"An event is at most {MAX_PAYLOAD_BYTES // 10**6} MB; a larger one was not recorded")
    try:
        return _parse(data)
    except ValueError:
        return {}
    except RecursionError:
        raise MemskillsError("An event's JSON was nested too deeply to be read, and was not recorded") from None


def _read(data: bytearray, found: list[Json]) -> None:
    tried = 0
    with suppress(OSError, RecursionError):
        while len(data) <= MAX_PAYLOAD_BYTES and (chunk := os.read(0, 1 << 20)):
            data += chunk
            # Pasted code is full of braces, and parsing again at each would take quadratic time.
            if chunk.rstrip().endswith(b"}") and 2 * tried < len(data) <= MAX_PAYLOAD_BYTES:
                tried = len(data)
                with suppress(ValueError):
                    found.append(_parse(data))
                    return


def _parse(data: bytearray) -> Json:
    value = json.loads(_as_sent(data.decode("utf-8", "replace")), strict=False)
    return value if isinstance(value, dict) else {}


def _as_sent(text: str) -> str:
    """A mark shows that PowerShell piped it, as for Cursor. 5.1 takes UTF-8 for the system's code page on the way."""
    if text.startswith("\ufeff"):
        text = text.lstrip("\ufeff")
        with suppress(UnicodeError):  # text that came through whole does not survive this
            return text.encode("mbcs" if sys.platform == "win32" else "cp1252").decode("utf-8-sig")
    return text
